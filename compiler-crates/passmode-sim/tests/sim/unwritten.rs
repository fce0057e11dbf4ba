//! No instruction may launder unwritten bits: a bit of its result that changes with them is one too.

use std::collections::BTreeMap;

use fastrand::Rng;
use passmode_sim::{Error, Kind};

use crate::form::{Form, Operands, RESULTS_AT};
use crate::table::cases;
use crate::types::{Type, mask};
use crate::{assert_none, seeded_count};

/// The form's kernel, where the `holes` of each input were never written, and a branch then tests
/// one bit of the result at `position`.
fn with_holes(form: &Form, holes: &[u64], position: usize, bit: u64) -> String {
    let mut before = ".reg .b64 %word, %hole, %unwritten; .reg .pred %set;\n".to_owned();
    for (at, hole) in (0..).step_by(8).zip(holes) {
        before += &format!(
            "ld.b64 %word, [%row+{at}]; and.b64 %word, %word, ~{hole}; and.b64 %hole, %unwritten, {hole};
            or.b64 %word, %word, %hole; st.b64 [%row+{at}], %word;\n"
        );
    }
    let after = format!(
        "ld.b64 %word, [%row+{}]; and.b64 %word, %word, {bit}; setp.ne.b64 %set, %word, 0; @%set ret;",
        RESULTS_AT + 8 * position
    );
    form.ptx_between(&before, Operands::Registers, &after)
}

fn launders(form: &Form, rng: &mut Rng) -> Option<String> {
    let row: Vec<u64> = form.inputs.iter().map(|ty| ty.sample(rng)).collect();
    let mut holes = vec![0; row.len()];
    for _ in 0..2 {
        let at = rng.usize(..row.len());
        let bits =
            if form.inputs[at] == Type::PREDICATE { 1 } else { form.inputs[at].register_bits() };
        holes[at] |= (mask(rng.u32(1..=8)) << rng.u32(..bits)) & mask(bits);
    }
    let fill = |_| row.iter().zip(&holes).map(|(bits, hole)| bits ^ (hole & rng.u64(..))).collect();
    let results =
        form.run(&form.ptx(Operands::Registers), &(0..24).map(fill).collect::<Vec<_>>()).unwrap();
    let position = rng.usize(..form.results.len());
    let changing = results.iter().fold(0, |bits, it| bits | (it[position] ^ results[0][position]));
    let bit =
        1 << rng.choice((0..64).filter(|bit| changing >> bit & 1 == 1).collect::<Vec<_>>())?;
    match form.run(&with_holes(form, &holes, position, bit), std::slice::from_ref(&row)) {
        Err(Error::Finding(finding)) if finding.kind == Kind::NeverWritten => None,
        result => Some(format!(
            "{} of {row:x?} with holes {holes:x?}: bit {bit:#x} of result {position}: {result:x?}",
            form.name
        )),
    }
}

#[test]
fn what_changes_with_unwritten_bits_is_unwritten() {
    let mut forms = BTreeMap::new();
    // The first two cannot run on many rows. The last takes a partly written word as written, since
    // an atomic on a byte must compare the padding beside it.
    let is_left_out =
        |form: &Form| ["lop3", ".shared", ".cas"].iter().any(|it| form.name.contains(it));
    for case in cases().into_iter().filter(|case| !is_left_out(&case.form)) {
        forms.insert((case.form.name.clone(), case.form.results.len()), case.form);
    }
    let mut rng = Rng::with_seed(1);
    let failure = |form| (0..seeded_count(8)).find_map(|_| launders(form, &mut rng));
    assert_none(&forms.values().filter_map(failure).collect::<Vec<_>>());
}
