//! Products of small matrices on the tensor cores: PTX's `mma` and `ldmatrix`.
//!
//! A matrix is spread over 32 lanes, and each holds a *fragment* of it. All 32 must reach each
//! `load` and [`Sums::add_product`] together. A warp of 64 lanes holds two matrices.
//!
//! Factors are made of *words* of 4 bytes: an [`F16x2`], a [`Bf16x2`] or an `[i8; 4]`. A row of
//! [`Left`] and a column of [`Right`] have 8 words, so 16 floats or 32 integers.
//!
//! Products need `sm_80`. AMD's GPUs and the CPU device compute them with shuffles, which is slow.
//! The last bits of a sum of floats differ between devices.

use core::marker::PhantomData;

use crate::{Bf16x2, F16x2, Shared, platform, warp};

pub(crate) const MATRIX_LANES: u32 = 32;

/// Four lanes share a row or a column. Gives which of 8 that is, and which of the four this is.
#[inline(always)]
pub(crate) fn position() -> (usize, usize) {
    let lane = (warp::lane() % MATRIX_LANES) as usize;
    (lane / 4, lane % 4)
}

/// What a factor is made of.
pub trait Word: sealed::Word {}

/// A word of two floats.
pub trait Pair: Word {}

impl Word for F16x2 {}
impl Word for Bf16x2 {}
impl Word for [i8; 4] {}
impl Pair for F16x2 {}
impl Pair for Bf16x2 {}

/// Four words, which is what a `load` reads at one address.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub struct Chunk<W>(pub [W; 4]);

/// A fragment of the left factor: 16 rows of 8 words.
#[derive(Clone, Copy)]
pub struct Left<W>([u32; 4], PhantomData<W>);

/// A fragment of the right factor: 8 columns of 8 words.
#[derive(Clone, Copy)]
pub struct Right<W>([u32; 2], PhantomData<W>);

/// A fragment of the result: 16 rows of 8 sums, which are `f32` for floats and `i32` for integers.
#[derive(Clone, Copy, Default)]
pub struct Sums<S>([S; 4]);

impl<W: Word> Left<W> {
    /// Asks `word(row, index)` for this lane's words.
    #[inline(always)]
    pub fn from_fn(mut word: impl FnMut(usize, usize) -> W) -> Self {
        let (row, index) = position();
        let mut at = |down, along| word(row + down, index + along).bits();
        Left([at(0, 0), at(8, 0), at(0, 4), at(8, 4)], PhantomData)
    }

    /// Loads it from shared memory. `chunk(row, half)` says where the first (0) or the last (1)
    /// four words of a row are.
    ///
    /// # Safety
    ///
    /// As for [`Shared::read`], of every chunk. `chunk` must be the same function in all lanes.
    #[inline(always)]
    pub unsafe fn load(chunk: impl Fn(usize, usize) -> Shared<Chunk<W>>) -> Self {
        // SAFETY: The caller's.
        let words = unsafe { platform::load_left(|row, half| chunk(row, half).0.cast()) };
        Left(words, PhantomData)
    }
}

impl<W: Word> Right<W> {
    /// Asks `word(column, index)` for this lane's words.
    #[inline(always)]
    pub fn from_fn(mut word: impl FnMut(usize, usize) -> W) -> Self {
        let (column, index) = position();
        Right([word(column, index).bits(), word(column, index + 4).bits()], PhantomData)
    }

    /// Loads it from shared memory that holds it by columns, with `chunk(column, half)`.
    ///
    /// # Safety
    ///
    /// As for [`Left::load`].
    #[inline(always)]
    pub unsafe fn load(chunk: impl Fn(usize, usize) -> Shared<Chunk<W>>) -> Self {
        // SAFETY: The caller's.
        let words = unsafe { platform::load_right(|column, half| chunk(column, half).0.cast()) };
        Right(words, PhantomData)
    }
}

impl<W: Pair> Right<W> {
    /// Loads it from shared memory that holds it by rows. `chunk(row)` has the 8 floats of one of
    /// the 16 rows.
    ///
    /// # Safety
    ///
    /// As for [`Left::load`].
    #[inline(always)]
    pub unsafe fn load_by_rows(chunk: impl Fn(usize) -> Shared<Chunk<W>>) -> Self {
        // SAFETY: The caller's.
        Right(unsafe { platform::load_right_by_rows(|row| chunk(row).0.cast()) }, PhantomData)
    }
}

impl<S: Copy> Sums<S> {
    /// Asks `sum(row, column)` for this lane's sums. The default is all zeros.
    #[inline(always)]
    pub fn from_fn(mut sum: impl FnMut(usize, usize) -> S) -> Self {
        let (row, pair) = position();
        let mut at = |down, along| sum(row + down, 2 * pair + along);
        Sums([at(0, 0), at(0, 1), at(8, 0), at(8, 1)])
    }

    /// Adds `left` times `right`. Integers wrap.
    #[inline(always)]
    pub fn add_product<W: Word<Sum = S>>(&mut self, left: Left<W>, right: Right<W>) {
        self.0 = W::mma(left.0, right.0, self.0);
    }

    /// This lane's sums, as two neighbours in each of two rows: the row, the first one's column,
    /// which is even, and their values.
    #[inline(always)]
    pub fn pairs(self) -> [(usize, usize, [S; 2]); 2] {
        let ((row, pair), [a, b, c, d]) = (position(), self.0);
        [(row, 2 * pair, [a, b]), (row + 8, 2 * pair, [c, d])]
    }
}

pub(crate) mod sealed {
    use crate::{Bf16x2, F16x2, platform};

    pub trait Word: Copy {
        type Sum;

        fn bits(self) -> u32;
        fn mma(a: [u32; 4], b: [u32; 2], c: [Self::Sum; 4]) -> [Self::Sum; 4];
    }

    macro_rules! word {
        ($ty:ty, $sum:ty, $mma:ident) => {
            impl Word for $ty {
                type Sum = $sum;

                #[inline(always)]
                fn bits(self) -> u32 {
                    // SAFETY: A word is 4 bytes without padding.
                    unsafe { core::mem::transmute::<$ty, u32>(self) }
                }

                #[inline(always)]
                fn mma(a: [u32; 4], b: [u32; 2], c: [$sum; 4]) -> [$sum; 4] {
                    platform::$mma(a, b, c)
                }
            }
        };
    }

    word!(F16x2, f32, mma_f16);
    word!(Bf16x2, f32, mma_bf16);
    word!([i8; 4], i32, mma_i8);
}
