use core::panic::Location;

use crate::report::{Report, opaque};

fn place(location: &Location<'_>) -> (u32, u32, bool) {
    (location.line(), location.column(), location.file().ends_with("calls.rs"))
}

#[track_caller]
fn here() -> (u32, u32, bool) {
    place(Location::caller())
}

pub fn captures(r: &mut Report) {
    let (shared, mut changed, moved) = opaque((1u8, (2u64, 3u16), [4u32; 6]));
    let mut bump = |by: u64| changed.0 += by + u64::from(shared);
    bump(5);
    bump(6);
    let take = move |index: usize| (moved[index], changed);
    r.put((size_of_val(&take), opaque(take)(2), take(3)));
}

pub fn closure_kinds(r: &mut Report) {
    fn once(call: impl FnOnce(u8, u64) -> u64) -> u64 {
        call(1, 2)
    }
    fn many(mut call: impl FnMut(u8, u64) -> u64) -> u64 {
        call(3, 4) + once(&mut call) + once(call)
    }
    fn item(a: u8, b: u64) -> u64 {
        u64::from(a) * b
    }
    let base = opaque(100);
    let closure = |a, b| base + item(a, b);
    r.put([many(closure), many(&closure), many(item), many(opaque(item as fn(_, _) -> _))]);
}

pub fn closure_arguments_of_every_mode(r: &mut Report) {
    type Mixed = ((), bool, (u8, u32), [u8; 3], [u64; 5], &'static str);
    let gather = |a, b, c, d, e, f| -> Mixed { (a, b, c, d, e, f) };
    let erased: &dyn Fn(_, _, _, _, _, _) -> _ = opaque(&gather);
    r.put(erased((), true, (1, 2), [3, 4, 5], [6; 5], "seven"));
    r.put(opaque::<fn(_, _, _, _, _, _) -> _>(gather)((), false, (8, 9), [1; 3], [2; 5], ""));
}

pub fn returned_closures(r: &mut Report) {
    fn compose<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
        move |x| g(f(x))
    }
    let (add, scale) = opaque((3u8, [2u64, 5]));
    let both = compose(compose(move |x: u8| x + add, u64::from), move |x| scale.map(|it| it * x));
    r.put([both(1), both(2)]);
}

pub fn function_pointers(r: &mut Report) {
    extern "C" fn foreign(x: i8) -> i8 {
        -x
    }
    let table: [fn(i8) -> i8; 4] = [i8::abs, |x| x * 2, core::convert::identity, |x| foreign(x)];
    r.put(opaque(table).map(|call| call(-7)));
    let optional: [Option<unsafe extern "C" fn(i8) -> i8>; 2] = opaque([Some(foreign), None]);
    // SAFETY: the function is safe.
    r.put(optional.map(|call| call.map(|call| unsafe { call(5) })));
}

pub fn constructors_as_functions(r: &mut Report) {
    #[derive(Hash)]
    struct Wrapper(u8, [u32; 4]);
    r.put(opaque(Wrapper as fn(u8, [u32; 4]) -> _)(1, [2; 4]));
    r.put(opaque(Some as fn(u16) -> _)(3));
    r.put(opaque([4u8, 5]).map(Err::<(), _>));
    r.put(opaque(core::num::Wrapping as fn(i64) -> _)(-6));
}

pub fn arguments_are_private_copies(r: &mut Report) {
    const FIXED: [u64; 6] = [1, 2, 3, 4, 5, 6];
    #[inline(never)]
    fn spoil(mut a: [u64; 6], b: [u64; 6]) -> u64 {
        opaque(&mut a)[0] += 100;
        a[0] + b[0]
    }
    let items = opaque(FIXED);
    for _ in 0..opaque(2) {
        r.put((spoil(items, items), spoil(FIXED, FIXED), spoil(*opaque(&items), FIXED), items));
    }
}

pub fn caller_locations(r: &mut Report) {
    #[track_caller]
    #[inline(always)]
    fn inlined() -> (u32, u32, bool) {
        here()
    }
    #[track_caller]
    #[inline(never)]
    fn outlined(_: [u64; 4], _: ()) -> (u32, u32, bool) {
        inlined()
    }
    #[inline(always)]
    fn untracked() -> (u32, u32, bool) {
        inlined()
    }
    macro_rules! expanded {
        () => {
            here()
        };
    }
    r.put([here(), inlined(), outlined([0; 4], ()), untracked(), expanded!()]);
    r.put(place(const { Location::caller() }));
}

pub fn caller_locations_through_pointers(r: &mut Report) {
    trait Located {
        #[track_caller]
        fn declared(&self) -> (u32, u32, bool) {
            here()
        }
        fn implemented(&self) -> (u32, u32, bool);
    }
    impl Located for u8 {
        #[track_caller]
        fn implemented(&self) -> (u32, u32, bool) {
            here()
        }
    }
    const POINTER: fn() -> (u32, u32, bool) = here;
    let erased: &dyn Located = opaque(&1u8);
    r.put([erased.declared(), erased.implemented(), 1u8.implemented()]);
    r.put([opaque(here as fn() -> _)(), opaque(POINTER)()]);
}

pub fn generated_clones(r: &mut Report) {
    #[derive(Hash)]
    struct Counting(u8);
    impl Clone for Counting {
        fn clone(&self) -> Counting {
            Counting(self.0 + 1)
        }
    }
    let tuple = opaque((Counting(1), 2u64, [Counting(3), Counting(4)]));
    r.put(tuple.clone());
    let closure = move || tuple;
    r.put(closure.clone().clone()());
}

pub fn const_generics(r: &mut Report) {
    fn scaled<const N: usize, const BY: i8, const FLIP: bool>(items: [i8; N]) -> [i8; N] {
        core::array::from_fn(|index| BY * items[if FLIP { N - 1 - index } else { index }])
    }
    r.put(scaled::<3, -2, true>(opaque([1, 2, 3])));
    r.put(scaled::<2, 5, false>(opaque([1, 2])));
}

pub fn symbols_declared_and_defined(r: &mut Report) {
    #[unsafe(export_name = "defined_elsewhere")]
    extern "C" fn définie(x: u32) -> u32 {
        x * 3
    }
    #[unsafe(no_mangle)]
    static SHARED_TABLE: [u16; 2] = [8, 9];
    fn größe(x: u32) -> u32 {
        static ZÄHLER: u32 = 4;
        x + opaque(&ZÄHLER)
    }
    unsafe extern "C" {
        safe fn defined_elsewhere(x: u32) -> u32;
        #[link_name = "SHARED_TABLE"]
        safe static ALIAS: [u16; 2];
    }
    r.put((defined_elsewhere(opaque(5)), ALIAS[opaque(1)], opaque(größe as fn(u32) -> _)(1)));
}

pub fn pointer_to_a_declared_function_that_tracks_its_caller(r: &mut Report) {
    #[track_caller]
    #[unsafe(export_name = "line_of_caller")]
    fn defined() -> u32 {
        core::panic::Location::caller().line()
    }
    unsafe extern "Rust" {
        #[track_caller]
        safe fn line_of_caller() -> u32;
    }
    r.put((line_of_caller(), opaque(line_of_caller as fn() -> u32)()));
}

pub fn variadic_functions(r: &mut Report) {
    unsafe extern "C" fn total(count: u32, mut rest: ...) -> f64 {
        // SAFETY: the caller passes `count` triples of these types.
        let triple = |_| unsafe {
            f64::from(rest.next_arg::<i32>()) * rest.next_arg::<f64>()
                + rest.next_arg::<u64>() as f64
        };
        (0..count).map(triple).sum()
    }
    // SAFETY: the arguments are as the function expects.
    unsafe {
        r.floats([total(opaque(0)), total(opaque(1), -2, 1.5, 7u64)]);
        r.floats([total(
            opaque(4),
            1,
            0.5,
            2u64,
            3,
            0.25,
            4u64,
            5,
            8.0,
            6u64,
            7,
            16.0,
            1u64 << 40,
        )]);
    }
}
