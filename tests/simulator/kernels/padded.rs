//! Values with bytes that nobody writes. The kernels and the tests share them.

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Padded(u8, u64, u16);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Shape {
    Point,
    Circle(f32),
    Grid(u8, u64),
}

pub fn option(i: u32) -> Option<u32> {
    (!i.is_multiple_of(3)).then_some(i)
}

pub fn small_option(i: u32) -> [Option<u8>; 3] {
    [i, i + 1, i / 2].map(|it| option(it).map(|it| it as u8))
}

pub fn padded(i: u32) -> Padded {
    Padded(i as u8, u64::from(i) << 40, !(i as u16))
}

pub fn shape(i: u32) -> Shape {
    match i % 5 {
        0..3 => Shape::Point,
        3 => Shape::Circle(i as f32),
        _ => Shape::Grid(i as u8, i.into()),
    }
}
