//! What the host sees: memory, modules, launches, and what a finding says.

use passmode_sim::{Argument, Error, Finding, Kind, Launch, MAX_SHARED_BYTES, Simulator};

use crate::program::{Program, options};
use crate::{HEADER, words};

const COPY: &str = ".visible .entry copy(.param .u64 to, .param .u64 from) .maxntid 64, 1, 1 {
    .reg .b64 %d<2>;
    .reg .b32 %r;
    .shared .align 4 .b8 tile[100];
    ld.param.u64 %d0, [to];
    ld.param.u64 %d1, [from];
    ld.global.nc.u32 %r, [%d1];
    st.shared.u32 [tile], %r;
    st.global.u32 [%d0], %r;
}";

fn finding<T>(result: Result<T, Error>) -> Finding {
    match result {
        Err(Error::Finding(finding)) => *finding,
        Err(error) => panic!("{error}"),
        Ok(_) => panic!("nothing was found"),
    }
}

/// Copies a word in a launch, to an argument of scalars.
fn copy(simulator: &mut Simulator, to: u64, from: u64) -> Result<(), Error> {
    let module = simulator.load(&format!("{HEADER}{COPY}"))?;
    let parameters: &[&[u8]] = &[&to.to_le_bytes(), &from.to_le_bytes()];
    let arguments =
        [Argument { name: "to".into(), parameter: 0, offset: 0, size: 4, scalars: true }];
    let mut launch = Launch::new("copy", [1; 3], [1; 3], parameters);
    launch.arguments = &arguments;
    simulator.launch(&module, &launch).map(drop)
}

#[test]
fn the_host_reaches_only_what_it_allocated() {
    let mut simulator = Simulator::default();
    let (buffer, empty) = (simulator.allocate(5, 4096).unwrap(), simulator.allocate(0, 1).unwrap());
    assert_eq!((buffer % 4096, empty % 256), (0, 0));
    simulator.write(buffer + 1, &[1, 2, 3, 4]).unwrap();
    simulator.write(empty, &[]).unwrap();
    simulator.copy(buffer, buffer + 1, 4).unwrap();
    let mut bytes = [0; 5];
    simulator.read(buffer, &mut bytes).unwrap();
    assert_eq!(bytes, [1, 2, 3, 4, 4]);
    for address in [buffer + 1, buffer - 1, empty, 0, u64::MAX] {
        assert!(matches!(simulator.read(address, &mut bytes), Err(Error::Address(_))));
        assert!(matches!(simulator.write(address, &bytes), Err(Error::Address(_))));
        assert!(matches!(simulator.copy(address, buffer, 5), Err(Error::Address(_))));
    }
    assert!(matches!(simulator.free(buffer + 1), Err(Error::Address(_))));
    simulator.free(buffer).unwrap();
    assert!(matches!(simulator.free(buffer), Err(Error::Address(_))));
    assert!(matches!(simulator.read(buffer, &mut bytes), Err(Error::Address(_))));
    assert!(matches!(simulator.allocate(usize::MAX, 1), Err(Error::OutOfMemory(_))));
}

#[test]
fn a_launch_comes_after_the_last_and_remembers_only_what_was_written() {
    let mut simulator = Simulator::default();
    let [a, b, unwritten] = [(); 3].map(|()| simulator.allocate(4, 4).unwrap());
    simulator.write(a, &[1, 2, 3, 4]).unwrap();
    copy(&mut simulator, b, a).unwrap();
    copy(&mut simulator, a, b).unwrap();
    simulator.copy(b, unwritten, 4).unwrap();
    assert_eq!(finding(copy(&mut simulator, a, b)).kind, Kind::NeverWritten);
    simulator.write(b, &[5, 6, 7, 8]).unwrap();
    copy(&mut simulator, a, b).unwrap();
    simulator.free(b).unwrap();
    assert_eq!(finding(copy(&mut simulator, a, b)).kind, Kind::OutOfBounds);
}

#[test]
fn a_wrong_launch_is_refused() {
    let mut simulator = Simulator::default();
    let module = simulator.load(&format!("{HEADER}{COPY}")).unwrap();
    let signature = module.kernel("copy").unwrap();
    assert_eq!(signature.parameter_sizes, [8, 8]);
    assert_eq!((signature.static_shared_bytes, signature.max_threads), (100, 64));
    let right = Launch::new("copy", [1; 3], [1; 3], &[&[0; 8], &[0; 8]]);
    let wrong = [
        Launch { symbol: "other", ..right.clone() },
        Launch { blocks: [0, 1, 1], ..right.clone() },
        Launch { blocks: [1, 65_536, 1], ..right.clone() },
        Launch { blocks: [u32::MAX; 3], ..right.clone() },
        Launch { threads: [13, 5, 1], ..right.clone() },
        Launch { threads: [u32::MAX; 3], ..right.clone() },
        Launch { shared_bytes: MAX_SHARED_BYTES - 99, ..right.clone() },
        Launch { parameters: &[&[0; 8]], ..right.clone() },
        Launch { parameters: &[&[0; 8], &[0; 4]], ..right.clone() },
    ];
    for launch in wrong {
        assert!(matches!(simulator.launch(&module, &launch), Err(Error::Launch(_))), "{launch:?}");
    }
}

#[test]
fn each_loaded_module_keeps_its_own_variables() {
    let ptx = format!(
        "{HEADER}.visible .global .u32 total = 5;
        .visible .entry bump(.param .u8 small, .param .align 8 .b8 pair[16]) {{
            .reg .b32 %r<2>;
            ld.param.u8 %r0, [small];
            ld.param.u32 %r1, [pair+12];
            mul.lo.u32 %r0, %r0, %r1;
            red.global.add.u32 [total], %r0;
        }}"
    );
    let mut simulator = Simulator::default();
    let modules = [(); 2].map(|()| simulator.load(&ptx).unwrap());
    let pair = (7u128 << 96).to_le_bytes();
    let parameters: &[&[u8]] = &[&[200], &pair];
    for _ in 0..2 {
        simulator.launch(&modules[0], &Launch::new("bump", [1; 3], [1; 3], parameters)).unwrap();
    }
    for (module, expected) in modules.iter().zip([2805, 5]) {
        let (address, size) = module.variable("total").unwrap();
        let mut bytes = vec![0; size];
        simulator.read(address, &mut bytes).unwrap();
        assert_eq!(words(&bytes), [expected]);
        simulator.unload(module);
        assert!(simulator.read(address, &mut bytes).is_err());
    }
}

/// Each thread stores its lane at the place that its six coordinates give it. Two of them then race.
const GRID: &str = ".visible .entry grid(.param .u64 out, .param .u32 rival) {
    .reg .b32 %at, %a, %b;
    .reg .b64 %d<2>;
    .reg .pred %p;
    mov.u32 %at, %ctaid.z;
    mov.u32 %a, %nctaid.y; mov.u32 %b, %ctaid.y; mad.lo.u32 %at, %at, %a, %b;
    mov.u32 %a, %nctaid.x; mov.u32 %b, %ctaid.x; mad.lo.u32 %at, %at, %a, %b;
    mov.u32 %a, %ntid.z; mov.u32 %b, %tid.z; mad.lo.u32 %at, %at, %a, %b;
    mov.u32 %a, %ntid.y; mov.u32 %b, %tid.y; mad.lo.u32 %at, %at, %a, %b;
    mov.u32 %a, %ntid.x; mov.u32 %b, %tid.x; mad.lo.u32 %at, %at, %a, %b;
    ld.param.u64 %d0, [out];
    mad.wide.u32 %d1, %at, 4, %d0;
    mov.u32 %a, %laneid;
    st.u32 [%d1], %a;
    ld.param.u32 %a, [rival];
    setp.eq.u32 %p, %at, %a;
    @%p st.u32 [%d0+4], 1;
}";

#[test]
fn threads_have_three_coordinates_and_a_finding_names_them() {
    let mut simulator = Simulator::default();
    let module = simulator.load(&format!("{HEADER}{GRID}")).unwrap();
    let mut bytes = vec![0; 24 * 42 * 4];
    let out = simulator.allocate(bytes.len(), 4).unwrap();
    let size = bytes.len() as u64;
    let arguments =
        [Argument { name: "größe".into(), parameter: 0, offset: 0, size, scalars: true }];
    let launch = |simulator: &mut Simulator, rival: u32| {
        let parameters: &[&[u8]] = &[&out.to_le_bytes(), &rival.to_le_bytes()];
        let launch = Launch::new("grid", [2, 3, 4], [7, 3, 2], parameters);
        simulator.launch(&module, &Launch { name: "my::grid", arguments: &arguments, ..launch })
    };
    launch(&mut simulator, 1).unwrap();
    simulator.read(out, &mut bytes).unwrap();
    assert_eq!(words(&bytes), (0..24 * 42).map(|at| at % 42 % 32).collect::<Vec<u32>>());

    let text = finding(launch(&mut simulator, 24 * 42 - 1)).to_string();
    let expected = [
        "kernel `my::grid`: data race at offset 4 of `größe`",
        "block [0, 0, 0], thread [1, 0, 0], PTX line 17: st.u32 [%d1], %a",
        "block [1, 2, 3], thread [6, 2, 1], PTX line 20: @%p st.u32 [%d0+4], 1",
    ];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_launch_ends_at_its_first_finding_however_large_its_grid() {
    let ptx = format!(
        "{HEADER}.entry count(.param .u64 total) {{
            .reg .b64 %d; .reg .b32 %r; .reg .pred %p;
            ld.param.u64 %d, [total]; atom.add.u32 %r, [%d], 1; setp.eq.u32 %p, %r, 99; @%p trap;
        }}"
    );
    let mut simulator = Simulator::default();
    let (module, total) = (simulator.load(&ptx).unwrap(), simulator.allocate(4, 4).unwrap());
    let (mut bytes, parameters): (_, &[&[u8]]) = ([0; 4], &[&total.to_le_bytes()]);
    simulator.write(total, &bytes).unwrap();
    let launch = Launch::new("count", [1 << 30, 1, 1], [32, 1, 1], parameters);
    assert_eq!(finding(simulator.launch(&module, &launch)).kind, Kind::Trap);
    simulator.read(total, &mut bytes).unwrap();
    assert_eq!(words(&bytes), [128]);
}

#[test]
fn the_limits_are_the_user_s() {
    let body = ".local .b8 big[20000]; mov.u32 %r1, 0;
        COUNT: st.local.u8 [big], 1; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 1000; @%p1 bra COUNT;";
    let program = Program::new("", "threads 32", body);
    let run = |stack_bytes, instruction_limit| {
        let mut options = options(0);
        (options.stack_bytes, options.instruction_limit) = (stack_bytes, instruction_limit);
        program.run(options)
    };
    assert_eq!(finding(run(19_000, 200_000)).kind, Kind::StackOverflow);
    assert_eq!(finding(run(21_000, 50_000)).kind, Kind::Endless);
    run(21_000, 200_000).unwrap();
    run(u64::MAX, u64::MAX).unwrap();
}

/// An argument's type and value, in PTX.
type Printed<'a> = (&'a str, &'a str);

fn printed(format: &str, arguments: &[Printed<'_>]) -> String {
    let bytes =
        |text: &str| format!("{:?}", [text.as_bytes(), &[0]].concat()).replace(['[', ']'], "");
    let mut text = format!(
        ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);
        .global .b8 format[] = {{{}}};\n.global .b8 text[] = {{{}}};\n---
        .local .align 8 .b8 list[64]; cvta.global.u64 %d3, text;",
        bytes(format),
        bytes("größe"),
    );
    let mut at: usize = 0;
    for (ty, value) in arguments {
        let size = if ty.ends_with("64") { 8 } else { 4 };
        at = at.next_multiple_of(size);
        text += &format!("st.local.{ty} [list+{at}], {value};");
        at += size;
    }
    text += "cvta.global.u64 %d1, format; cvta.local.u64 %d2, list;
        .param .b64 a; .param .b64 b; .param .b32 r;
        st.param.b64 [a], %d1; st.param.b64 [b], %d2; call (r), vprintf, (a, b);";
    Program::new(format, "threads 1", &text).run(options(0)).unwrap().printed
}

#[test]
fn vprintf_formats_as_c_does() {
    let (int, long, double) = (|v| ("s32", v), |v| ("s64", v), |v| ("f64", v));
    let cases: [(&str, &[Printed<'_>], &str); 14] = [
        ("%d %i %u", &[int("-1"), int("7"), int("-1")], "-1 7 4294967295"),
        ("%5d|%-5d|%05d|%+d|% d|%.3d", &[int("42"); 6], "   42|42   |00042|+42| 42|042"),
        ("%x %X %#x %o %#o", &[int("255"); 5], "ff FF 0xff 377 0377"),
        ("%hd %hu", &[int("0x18000"); 2], "-32768 32768"),
        ("%d %ld %llu", &[int("1"), long("-2"), long("-1")], "1 -2 18446744073709551615"),
        ("%f %.0f %8.2f", &[double("2.5"); 3], "2.500000 2     2.50"),
        ("%e %.2E", &[double("12345.678"); 2], "1.234568e+04 1.23E+04"),
        ("%g %g %g", &[double("100000.0"), double("1e6"), double("0.0001")], "100000 1e+06 0.0001"),
        ("%a", &[double("1.5")], "0x1.8p+0"),
        ("%f %f", &[double("0dFFF0000000000000"), double("0d7FF8000000000000")], "-inf nan"),
        (
            "%s|%.2s|%9s|%c",
            &[long("%d3"), long("%d3"), long("%d3"), int("65")],
            "größe|gr|  größe|A",
        ),
        ("%*d|%.*s", &[int("4"), int("7"), int("1"), long("%d3")], "   7|g"),
        ("%p", &[long("0x1234")], "0x1234"),
        ("100%% größe", &[], "100% größe"),
    ];
    for (format, arguments, expected) in cases {
        assert_eq!(printed(format, arguments), expected, "{format}");
    }
}
