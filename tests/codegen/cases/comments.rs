//! The unoptimized IR has each MIR statement as a comment, in which the program's text stays text.
//@ run: IR build --emit llvm-ir
//@ run: IR build --emit llvm-ir --target host

use core::hint::black_box;

// IR-LABEL: @sum(
// IR: ; bb0: _0 = Add(_1, _2);
// IR-NEXT: add i32 %p0, %p1
// IR-NEXT: ; bb0: return;
// IR-NEXT: ret i32
#[unsafe(no_mangle)]
#[inline(never)]
pub fn sum(a: u32, b: u32) -> u32 {
    a + b
}

// IR-LABEL: @calls(
// IR: ; bb0: _0 = call(move _1, 2_u32)
// IR-NEXT: call {{.*}} @sum(
#[unsafe(no_mangle)]
pub fn calls(a: u32) -> u32 {
    sum(a, 2)
}

// IR-LABEL: @text(
// IR: ; bb0: {{.*}}"één\r\n}\ndefine\0"
// IR: ; bb1: {{.*}}"const [(); {{.*}}]"
#[unsafe(no_mangle)]
pub fn text() -> usize {
    black_box("één\r\n}\ndefine\0");
    black_box([(); usize::MAX]).len() + black_box((1_u8, const { [(); usize::MAX] })).1.len()
}
