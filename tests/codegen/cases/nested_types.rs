//! There are 2^40 ways into each of these types, so a walk that takes them all never ends.
//@ run: PLAN abi --target nvptx64
//@ run: MANIFEST build --emit manifest

macro_rules! nest {
    ($last:ident) => {};
    ($inner:ident $outer:ident $($rest:ident)*) => {
        pub mod $outer {
            use super::$inner as inner;
            pub enum Enum { A(inner::Enum), B(inner::Enum) }
            pub struct Empty(inner::Empty, inner::Empty);
        }
        nest!($outer $($rest)*);
    };
}

pub mod a0 {
    pub struct Enum(u8);
    pub struct Empty;
}

nest!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9);
nest!(b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0);

// PLAN: it is small, and used only field by field
// MANIFEST: "name": "nested"
// MANIFEST: "size": 41
#[passmode_device::kernel]
pub fn nested(e: e0::Enum, beside: (e0::Empty, &u32, &u32, &u32), out: &mut bool) {
    *out = matches!(e, e0::Enum::A(_)) && *beside.1 > 0;
}
