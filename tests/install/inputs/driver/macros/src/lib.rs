use proc_macro::TokenStream;

#[proc_macro]
pub fn word(input: TokenStream) -> TokenStream {
    format!("{:?}", input.to_string()).parse().unwrap()
}
