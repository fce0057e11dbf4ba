//! Counters against counts made on paper.

use passmode_sim::{Class, Counters};

use crate::program::{Program, options};

fn count(launch: &str, body: &str) -> Counters {
    let program = Program::new(body, launch, body);
    let mut unchecked = options(1);
    unchecked.checks = false;
    let counters = program.run(options(0)).unwrap().counters;
    assert_eq!(program.run(unchecked).unwrap().counters, counters, "{body}");
    counters
}

#[test]
fn an_instruction_counts_once_for_each_warp_and_each_thread() {
    let launch = "blocks 2; threads 40";
    let setup = "mov.u32 %r1, 0; mov.u16 %h1, 0; mov.u64 %d1, 0;";
    let base = count(launch, &format!("{setup} ret;"));
    let instructions = [
        (Class::Integer, "add.u32 %r1, %r1, 1;"),
        (Class::Integer, "@%first setp.eq.u32 %p1, %t, 1;"),
        (Class::Float16, "add.f16 %h1, %h1, %h1;"),
        (Class::Float32, "setp.lt.f32 %p1, %r1, %r1;"),
        (Class::Float64, "fma.rn.f64 %d1, %d1, %d1, %d1;"),
        (Class::Conversion, "cvt.rn.f32.u32 %r1, %t;"),
        (Class::Move, "cvta.global.u64 %d1, %in;"),
        (Class::Parameter, "ld.param.u64 %d1, [in];"),
        (Class::Memory, "ld.global.u32 %r1, [%in];"),
        (Class::Atomic, "red.global.add.u32 [%out], 1;"),
        (Class::Control, "bra NEXT; NEXT:"),
        (Class::Synchronization, "bar.sync 0;"),
        (Class::Synchronization, "membar.gl;"),
        (Class::Warp, "vote.sync.ballot.b32 %r1, %odd, -1;"),
    ];
    for (class, instruction) in instructions {
        let counters = count(launch, &format!("{setup} {instruction} ret;"));
        assert_eq!(counters.of_class(class), base.of_class(class) + 4, "{instruction}");
        assert_eq!(counters.warp_instructions(), base.warp_instructions() + 4, "{instruction}");
        assert_eq!(counters.thread_instructions, base.thread_instructions + 80, "{instruction}");
    }
}

#[test]
fn a_warp_pays_for_both_arms_and_once_for_what_follows() {
    let base = count("threads 64", "ret;");
    for (guard, divergent, warp_instructions) in [("%odd", 2, 2 * 5), ("%warp0", 0, 3 + 4)] {
        let body = format!(
            "@{guard} bra TAKEN; mov.u32 %r1, 1; bra.uni JOIN; TAKEN: mov.u32 %r1, 2;
            JOIN: mov.u32 %r2, 3; ret;"
        );
        let counters = count("threads 64", &body);
        assert_eq!(counters.warp_instructions(), base.warp_instructions() + warp_instructions);
        assert_eq!(counters.thread_instructions, base.thread_instructions + 32 * (3 + 4));
        assert_eq!(
            (counters.branches, counters.divergent_branches),
            (3 + divergent / 2, divergent)
        );
    }
}

/// `ptxas` joins such back edges, and has the warp meet before it goes round again.
#[test]
fn threads_that_continue_a_loop_wait_for_the_rest_of_their_warp() {
    let body = "mov.u32 %r1, 0;
        NEXT: add.u32 %r1, %r1, 1; setp.gt.u32 %p1, %r1, 4; @%p1 bra DONE;
        cvt.rn.f32.u32 %r2, %r1; @%odd bra NEXT;
        mov.u32 %r2, 0; bra.uni NEXT;
        DONE: ret;";
    let conversions = |body| count("threads 32", body).of_class(Class::Conversion);
    assert_eq!(conversions(body), conversions("ret;") + 4);
}

#[test]
fn sectors_are_the_distinct_32_byte_pieces_of_each_access() {
    let accesses = [
        (4, "ld.global.u32 %r1, [%d1];", 4, 0),
        (4, "ld.global.u32 %r1, [%d1+4];", 5, 0),
        (0, "ld.global.nc.u32 %r1, [%d1];", 1, 0),
        (32, "ld.u32 %r1, [%d1];", 32, 0),
        (32, "@%odd ld.global.u32 %r1, [%d1];", 16, 0),
        (1, "ld.global.u8 %r1, [%d1]; ld.global.u8 %r1, [%d1];", 2, 0),
        (16, "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%d1];", 16, 0),
        (8, "st.global.u32 [%d1], 1;", 0, 8),
        (0, "atom.global.add.u32 %r1, [%d1], 1;", 0, 1),
    ];
    for (stride, access, loads, stores) in accesses {
        // Lanes are permuted, so that a sector's threads are not neighbours.
        let address = format!(
            "mul.lo.u32 %r0, %t, 13; and.b32 %r0, %r0, 31; mad.wide.u32 %d1, %r0, {stride}, %in;"
        );
        let counters = count("threads 32", &format!("{address} {access}"));
        let sectors = (counters.global_load_sectors, counters.global_store_sectors);
        assert_eq!(sectors, (loads, stores), "{access} with a stride of {stride}");
        assert_eq!(counters.global_sectors(), loads + stores);
    }
}

#[test]
fn a_bank_conflict_is_each_pass_beyond_those_that_the_bytes_need() {
    let accesses = [
        (4, "ld.shared.u32 %r1", 0),
        (0, "ld.shared.u32 %r1", 0),
        (1, "ld.shared.u8 %r1", 0),
        (8, "ld.shared.u32 %r1", 1),
        (128, "ld.shared.u32 %r1", 31),
        (132, "ld.shared.u32 %r1", 0),
        (128, "@%odd ld.shared.u32 %r1", 15),
        (8, "ld.shared.u64 %d1", 0),
        (16, "ld.shared.v4.u32 {%r1, %r2, %r3, %r4}", 0),
        (16, "ld.shared.u64 %d1", 2),
    ];
    for (stride, load, conflicts) in accesses {
        let body = format!(
            ".shared .align 16 .b8 tile[4224]; mov.u32 %r0, tile;
            mad.lo.u32 %r0, %t, {stride}, %r0; {load}, [%r0];"
        );
        let counters = count("threads 32", &body);
        assert_eq!(counters.bank_conflicts, conflicts, "{load} with a stride of {stride}");
        assert_eq!(counters.global_sectors(), 0);
    }
}

#[test]
fn local_traffic_is_counted_in_bytes_through_any_address() {
    let body = ".local .align 8 .b8 depot[8]; st.local.u64 [depot], 1;
        cvta.local.u64 %d1, depot; @%odd ld.u16 %r1, [%d1];";
    let counters = count("threads 10", body);
    assert_eq!((counters.local_store_bytes, counters.local_load_bytes), (80, 10));
    assert_eq!(counters.global_sectors(), 0);
}
