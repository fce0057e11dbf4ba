//! MIR statements as comments.

use rustc_public::mir::visit::Location;
use rustc_public::mir::{
    BasicBlock, Body, ConstOperand, LocalDecl, MutMirVisitor, Operand, Terminator, TerminatorKind,
};
use rustc_public::ty::{ConstantKind, MirConst, RigidTy, Ty};

use crate::function::Position;

/// A constant or a type can take any number of characters.
const LONGEST_COMMENT: usize = 240;

/// Stands for the function in a call.
const CALL: &str = "call";

/// `rustc_public` prints only whole bodies, so this has it print a body of that one statement.
pub fn statement(body: &Body, Position { block, statement }: Position) -> String {
    let BasicBlock { statements, terminator } = &body.blocks[block];
    let alone = match statements.get(statement) {
        Some(statement) => BasicBlock {
            statements: vec![statement.clone()],
            terminator: Terminator { kind: TerminatorKind::Unreachable, span: body.span },
        },
        None => BasicBlock { statements: Vec::new(), terminator: without_callee(terminator) },
    };
    let unit = LocalDecl { ty: Ty::new_tuple(&[]), ..*body.ret_local() };
    let mut dump = Vec::new();
    let mut alone = Body::new(vec![alone], vec![unit], 0, Vec::new(), None, body.span);
    NameAggregatesByType.visit_body(&mut alone);
    alone.dump(&mut dump, "").expect("a vector takes any bytes");
    let dump = String::from_utf8_lossy(&dump);
    let mut lines = dump.lines().map(str::trim).skip_while(|line| *line != "bb0: {");
    let text = lines.nth(1).expect("the block has a statement");
    let text = text.replacen(&format!("\"{CALL}\"("), &format!("{CALL}("), 1);
    match text.char_indices().nth(LONGEST_COMMENT) {
        Some((end, _)) => format!("bb{block}: {}...", &text[..end]),
        None => format!("bb{block}: {text}"),
    }
}

/// The instruction names its callee, and a search for that name should find each call once.
fn without_callee(terminator: &Terminator) -> Terminator {
    let mut terminator = terminator.clone();
    if let TerminatorKind::Call { func: Operand::Constant(callee), .. } = &mut terminator.kind
        && callee.ty().kind().fn_def().is_some_and(|(def, _)| !def.is_intrinsic())
    {
        callee.const_ = MirConst::from_str(CALL);
    }
    terminator
}

/// rustc's printer spells out every element, even of `[(); usize::MAX]`, and panics on some bytes
/// that are not initialized.
struct NameAggregatesByType;

impl MutMirVisitor for NameAggregatesByType {
    fn visit_const_operand(&mut self, operand: &mut ConstOperand, _: Location) {
        let ty = operand.const_.ty();
        let is_aggregate = match ty.kind().rigid() {
            Some(RigidTy::Adt(..) | RigidTy::Array(..) | RigidTy::Tuple(_)) => true,
            Some(RigidTy::Ref(_, pointee, _)) => {
                pointee.kind().is_array() || pointee.kind().is_slice()
            }
            _ => false,
        };
        if is_aggregate && !matches!(operand.const_.kind(), ConstantKind::Unevaluated(_)) {
            operand.const_ = MirConst::from_str(&format!("const {ty}"));
        }
    }
}
