//! The `#[kernel]` attribute. `passmode-device` exports the one that suits the compiler, so that no
//! `cfg` reaches the user's crate.

mod bounds;

use passmode_protocol::names::KERNEL_PREFIX;
use proc_macro::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};

use self::bounds::Bounds;

/// Makes a function a kernel, which is launched by the function's name.
///
/// The function returns nothing, and is generic over lifetimes at most.
///
/// `#[kernel(max_threads = 256, min_blocks = 2)]` gives it launch bounds, as constant expressions:
/// the most threads that a block may have, and optionally how many blocks must fit in the registers
/// of one of NVIDIA's multiprocessors.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item.clone(), |Function { name, .. }, bounds| {
        let item = match bounds {
            Some(bounds) => bounds.record_in(item, &name),
            None => item,
        };
        let symbol = Literal::string(&format!("{KERNEL_PREFIX}{name}"));
        // In a generic `impl` the function has no one instance, so there would be no kernel.
        let marks = format!("#[unsafe(export_name = {symbol})] #[deny(no_mangle_generic_items)]");
        TokenStream::from_iter([code(&marks), item])
    })
}

/// `#[kernel]` for rustc's own GPU targets, which know no launch bounds.
#[proc_macro_attribute]
pub fn rustc_kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |Function { qualifiers, definition, .. }, _| {
        let input = TokenStream::from_iter([group(Delimiter::Bracket, qualifiers), definition]);
        let call = [code("::passmode_device::gpu_kernel!"), group(Delimiter::Brace, input)];
        TokenStream::from_iter(call)
    })
}

struct Function {
    /// What stands before `fn`: attributes, visibility and `unsafe`.
    qualifiers: TokenStream,
    definition: TokenStream,
    name: String,
}

struct Error(Span, &'static str);

fn expand(
    arguments: TokenStream,
    item: TokenStream,
    mark: impl FnOnce(Function, Option<Bounds>) -> TokenStream,
) -> TokenStream {
    match (Bounds::parse(arguments), parse(item.clone())) {
        (Ok(bounds), Ok(function)) => mark(function, bounds),
        // The item stays, so that one mistake gives one error.
        (Err(error), _) | (_, Err(error)) => TokenStream::from_iter([report(error), item]),
    }
}

fn parse(item: TokenStream) -> Result<Function, Error> {
    let tokens = flatten(item);
    let not_a_function = Error(Span::call_site(), "`#[kernel]` belongs on a function");
    let start = tokens.iter().position(|token| is_word(token, "fn"));
    let (qualifiers, definition) = tokens.split_at(start.unwrap_or(tokens.len()));
    let [_, TokenTree::Ident(name), signature @ .., _body] = definition else {
        return Err(not_a_function);
    };
    for token in qualifiers {
        if is_word(token, "async") {
            return Err(Error(token.span(), "a kernel cannot be `async`"));
        } else if is_word(token, "extern") {
            return Err(Error(token.span(), "`#[kernel]` chooses the ABI: remove `extern`"));
        }
    }
    if let Some(span) = type_parameter(signature).or_else(|| impl_trait(signature)) {
        let advice =
            "a kernel cannot be generic: call the generic function from a kernel that is not";
        return Err(Error(span, advice));
    }
    Ok(Function {
        qualifiers: qualifiers.iter().cloned().collect(),
        definition: definition.iter().cloned().collect(),
        name: unraw(name),
    })
}

/// The first of the function's generic parameters that is no lifetime.
fn type_parameter(signature: &[TokenTree]) -> Option<Span> {
    signature.first().filter(|token| is_punct(token, '<'))?;
    let generics = signature.iter().take_while(|token| !is_punct(token, '>'));
    let mut pairs = generics.clone().zip(generics.skip(1));
    let named = pairs.find(|(a, b)| !is_punct(a, '\'') && matches!(b, TokenTree::Ident(_)));
    named.map(|(_, name)| name.span())
}

fn impl_trait(tokens: &[TokenTree]) -> Option<Span> {
    tokens.iter().find_map(|token| match token {
        TokenTree::Group(group) => impl_trait(&flatten(group.stream())),
        token => is_word(token, "impl").then(|| token.span()),
    })
}

/// Opens the invisible groups that `macro_rules!` puts around what it substitutes.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if *punct == character)
}

fn unraw(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").into()
}

fn code(text: &str) -> TokenStream {
    text.parse().expect("our own code is well-formed")
}

fn group(delimiter: Delimiter, tokens: TokenStream) -> TokenStream {
    TokenTree::from(Group::new(delimiter, tokens)).into()
}

fn report(Error(span, message): Error) -> TokenStream {
    let point = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    let message = Literal::string(message);
    code(&format!("compile_error! {{ {message} }}")).into_iter().map(point).collect()
}
