//! Atomics and fences that concern only some threads, and so cost less.

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{self, AtomicI32, AtomicI64, AtomicU32, AtomicU64};

/// The threads for which an operation is atomic, and with which it can order other accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of this block.
    Block,
    /// Those of this GPU, as with CUDA's `atomicAdd` and `__threadfence`.
    Device,
    /// The host's and other GPUs' too, as with `core::sync::atomic`.
    System,
}

/// Calls passmode's builtin for the scope, or evaluates `$system`, which serves for any scope.
macro_rules! in_scope {
    ($scope:expr, $($name:expr),+; ($($arg:ident: $ty:ty),*) -> $result:ty, $system:expr) => {
        match $scope {
            #[cfg(passmode)]
            Scope::Block => builtin!(BLOCK_PREFIX, $($name),+; ($($arg: $ty),*) -> $result),
            #[cfg(passmode)]
            Scope::Device => builtin!(DEVICE_PREFIX, $($name),+; ($($arg: $ty),*) -> $result),
            _ => $system,
        }
    };
}

#[cfg(passmode)]
macro_rules! builtin {
    ($prefix:ident, $($name:expr),+; ($($arg:ident: $ty:ty),*) -> $result:ty) => {{
        // SAFETY: This is the signature of passmode's builtin.
        unsafe extern "C" {
            #[link_name = concat!(passmode_protocol::name!($prefix), $($name),+)]
            safe fn builtin($($arg: $ty),*) -> $result;
        }
        builtin($($arg),*)
    }};
}

/// `core::sync::atomic::fence` within a scope. CUDA's `__threadfence()` is
/// `fence(Scope::Device, SeqCst)`. Panics if `order` is `Relaxed`.
#[inline(always)]
pub fn fence(scope: Scope, order: Ordering) {
    match order {
        Acquire => in_scope!(scope, "fence.acquire"; () -> (), atomic::fence(Acquire)),
        Release => in_scope!(scope, "fence.release"; () -> (), atomic::fence(Release)),
        AcqRel => in_scope!(scope, "fence.acq_rel"; () -> (), atomic::fence(AcqRel)),
        SeqCst => in_scope!(scope, "fence.seq_cst"; () -> (), atomic::fence(SeqCst)),
        _ => panic!("there is no such thing as a relaxed fence"),
    }
}

/// An `AtomicU32`, `AtomicI32`, `AtomicU64` or `AtomicI64`, used within a [`Scope`]. Its methods
/// are those of the atomic, all relaxed: a [`fence`] orders them with other accesses.
#[derive(Debug)]
pub struct Scoped<'a, A> {
    atomic: &'a A,
    scope: Scope,
}

impl<'a, A> Scoped<'a, A> {
    /// Narrows an atomic's scope.
    ///
    /// # Safety
    ///
    /// To a thread outside the scope these accesses are not atomic, so none may race with them.
    #[inline(always)]
    pub unsafe fn new(atomic: &'a A, scope: Scope) -> Self {
        Scoped { atomic, scope }
    }
}

macro_rules! scoped {
    ($($atomic:ty, $int:ty, $min:literal, $max:literal;)+) => {$(
        impl Scoped<'_, $atomic> {
            /// The value.
            #[inline(always)]
            pub fn load(&self) -> $int {
                let at = self.atomic;
                in_scope!(self.scope, "load.", stringify!($int); (at: &$atomic) -> $int, at.load(Relaxed))
            }

            /// Replaces the value.
            #[inline(always)]
            pub fn store(&self, new: $int) {
                let at = self.atomic;
                in_scope!(
                    self.scope, "store.", stringify!($int); (at: &$atomic, new: $int) -> (),
                    at.store(new, Relaxed)
                )
            }

            /// Stores `new` if the value is `old`. Gives the value that was found, as `Ok` if so.
            #[inline(always)]
            pub fn compare_exchange(&self, old: $int, new: $int) -> Result<$int, $int> {
                let at = self.atomic;
                let found = in_scope!(
                    self.scope, "cxchg.", stringify!($int); (at: &$atomic, old: $int, new: $int) -> $int,
                    at.compare_exchange(old, new, Relaxed, Relaxed).unwrap_or_else(|found| found)
                );
                if found == old { Ok(found) } else { Err(found) }
            }

            updates! {
                $atomic, $int, swap = "xchg.", fetch_add = "xadd.", fetch_sub = "xsub.",
                fetch_and = "and.", fetch_or = "or.", fetch_xor = "xor.",
                fetch_min = $min, fetch_max = $max
            }
        }
    )+};
}

macro_rules! updates {
    ($atomic:ty, $int:ty, $($method:ident = $name:literal),+) => {$(
        #[doc = concat!("As [`", stringify!($atomic), "::", stringify!($method), "`].")]
        #[inline(always)]
        pub fn $method(&self, by: $int) -> $int {
            let at = self.atomic;
            in_scope!(
                self.scope, $name, stringify!($int); (at: &$atomic, by: $int) -> $int,
                at.$method(by, Relaxed)
            )
        }
    )+};
}

scoped! {
    AtomicU32, u32, "umin.", "umax.";
    AtomicI32, i32, "min.", "max.";
    AtomicU64, u64, "umin.", "umax.";
    AtomicI64, i64, "min.", "max.";
}
