/// Makes a kernel of each function. Every thread has its own value of the parameters before the
/// `;`, and all share those after it.
macro_rules! kernels {
    ($(fn $name:ident($($own:ident: $own_type:ty),* $(; $($shared:ident: $shared_type:ty),*)?)
        -> $result:ty $body:block)*) => {$(
        #[passmode_device::kernel]
        pub fn $name(
            $($own: &[$own_type],)*
            $($($shared: $shared_type,)*)?
            mut out: passmode_device::Output<$result>,
        ) {
            if let Some((_index, out)) = out.element() {
                $(let $own = $own[_index];)*
                *out = $body;
            }
        }
    )*};
}
