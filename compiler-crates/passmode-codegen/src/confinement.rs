//! Whether a reference to a field of a kernel's argument stays within that field.
//!
//! Rust may let a pointer that is made from it write the whole argument. But to get there, it must
//! first become a raw pointer or be read as another type. This looks for that in the kernel and in
//! the functions that get the reference. It goes by types, so it takes every value of the
//! reference's type for that reference, and gives up at whatever it does not know.

use std::collections::HashSet;

use rustc_public::mir::mono::Instance;
use rustc_public::mir::{
    AggregateKind, Body, CastKind, Operand, Place, PointerCoercion, ProjectionElem, Rvalue,
    StatementKind, TerminatorKind, UnOp,
};
use rustc_public::ty::Ty;

use crate::callee::CalleeKind;
use crate::session::Session;

/// How many functions one search may look into.
const MOST_CALLEES: usize = 64;

/// The reference may leave its field, for all that is known.
struct Unconfined;

impl<E: std::error::Error> From<E> for Unconfined {
    fn from(_: E) -> Unconfined {
        Unconfined
    }
}

type Check<T = ()> = Result<T, Unconfined>;

fn require(condition: bool) -> Check {
    if condition { Ok(()) } else { Err(Unconfined) }
}

/// `reference` is the type of a borrow in `kernel`.
pub fn is_confined(session: &mut Session, kernel: &Body, reference: Ty) -> bool {
    let known = HashSet::from([reference]);
    let (references, holders) = (known.clone(), known);
    Search { session, references, holders, callees: Vec::new() }.run(kernel).is_ok()
}

struct Search<'a> {
    session: &'a mut Session,
    /// The types of references to the field, or to a part of it.
    references: HashSet<Ty>,
    /// Those, and the types of the values that hold one or point to one.
    holders: HashSet<Ty>,
    callees: Vec<Instance>,
}

/// What lies on the way from a local to a place.
struct Path {
    /// The local's type, then that after each step.
    types: Vec<Ty>,
    /// The type of the last pointer that is followed.
    through: Option<Ty>,
    /// Whether other code may see the same bytes as another type.
    is_untyped: bool,
}

impl Path {
    fn to(place: &Place, body: &Body) -> Check<Path> {
        let types = vec![body.locals()[place.local].ty];
        let mut path = Path { types, through: None, is_untyped: false };
        for step in &place.projection {
            // A part of an array has a type of its own, which would have to be followed too.
            require(!matches!(step, ProjectionElem::Subslice { .. }))?;
            let kind = path.ty().kind();
            path.is_untyped |= kind.is_union() || kind.is_raw_ptr() || kind.is_coroutine();
            if *step == ProjectionElem::Deref {
                path.through = Some(path.ty());
            }
            path.types.push(step.ty(path.ty())?);
        }
        Ok(path)
    }

    fn ty(&self) -> Ty {
        self.types[self.types.len() - 1]
    }
}

impl Search<'_> {
    fn run(&mut self, kernel: &Body) -> Check {
        let mut bodies = Vec::new();
        loop {
            let before = [self.references.len(), self.holders.len(), self.callees.len()];
            for body in [kernel].into_iter().chain(&bodies) {
                self.body(body)?;
            }
            if before == [self.references.len(), self.holders.len(), self.callees.len()] {
                return Ok(());
            }
            require(self.callees.len() <= MOST_CALLEES)?;
            for callee in &self.callees[bodies.len()..] {
                bodies.push((self.session.options.body)(*callee).ok_or(Unconfined)?);
            }
        }
    }

    fn is_in_field(&self, path: &Path) -> bool {
        path.through.is_some_and(|pointer| self.references.contains(&pointer))
    }

    fn holds(&self, operand: &Operand, body: &Body) -> Check<bool> {
        let ty = match operand {
            Operand::Copy(place) | Operand::Move(place) => Path::to(place, body)?.ty(),
            _ => operand.ty(body.locals())?,
        };
        Ok(self.holders.contains(&ty))
    }

    fn any_holds(&self, operands: &[Operand], body: &Body) -> Check<bool> {
        operands.iter().try_fold(false, |any, operand| Ok(self.holds(operand, body)? || any))
    }

    fn body(&mut self, body: &Body) -> Check {
        for block in &body.blocks {
            for statement in &block.statements {
                if let StatementKind::Assign(to, rvalue) = &statement.kind {
                    let to = Path::to(to, body)?;
                    self.rvalue(rvalue, to.ty(), body)?;
                    self.store(to)?;
                }
            }
            self.terminator(&block.terminator.kind, body)?;
        }
        Ok(())
    }

    fn store(&mut self, to: Path) -> Check {
        if self.holders.contains(&to.ty()) {
            require(!to.is_untyped)?;
            self.holders.extend(to.types);
        }
        Ok(())
    }

    fn add_reference(&mut self, ty: Ty) {
        self.references.insert(ty);
        self.holders.insert(ty);
    }

    fn rvalue(&mut self, rvalue: &Rvalue, result: Ty, body: &Body) -> Check {
        match rvalue {
            Rvalue::Ref(_, _, place) => {
                let path = Path::to(place, body)?;
                if self.is_in_field(&path) {
                    self.add_reference(result);
                }
                if self.holders.contains(&path.ty()) {
                    require(!path.is_untyped)?;
                    self.holders.insert(result);
                }
            }
            Rvalue::AddressOf(_, place) | Rvalue::Reborrow(_, _, place) => {
                let path = Path::to(place, body)?;
                require(!self.is_in_field(&path) && !self.holders.contains(&path.ty()))?;
            }
            Rvalue::Aggregate(kind, fields) if self.any_holds(fields, body)? => {
                require(match kind {
                    AggregateKind::Adt(adt, ..) => !adt.kind().is_union(),
                    AggregateKind::Array(_) | AggregateKind::Tuple | AggregateKind::Closure(..) => {
                        true
                    }
                    _ => false,
                })?;
                self.holders.insert(result);
            }
            Rvalue::Use(value, _) | Rvalue::Repeat(value, _) if self.holds(value, body)? => {
                self.holders.insert(result);
            }
            Rvalue::Cast(CastKind::PointerCoercion(PointerCoercion::Unsize), from, _)
                if self.references.contains(&from.ty(body.locals())?) =>
            {
                let pointee = result.kind().builtin_deref(true).ok_or(Unconfined)?.ty;
                require(pointee.kind().is_slice() && result.kind().is_ref())?;
                self.add_reference(result);
            }
            Rvalue::Cast(_, from, _) => {
                let makes_holder =
                    self.holders.contains(&result) && !self.references.contains(&result);
                require(!self.holds(from, body)? && !makes_holder)?;
            }
            Rvalue::BinaryOp(_, a, b) | Rvalue::CheckedBinaryOp(_, a, b) => {
                require(!self.holds(a, body)? && !self.holds(b, body)?)?;
            }
            // These give a value of the same type, or one that leads nowhere.
            Rvalue::Use(..)
            | Rvalue::CopyForDeref(_)
            | Rvalue::Aggregate(..)
            | Rvalue::Repeat(..)
            | Rvalue::Discriminant(_)
            | Rvalue::Len(_)
            | Rvalue::UnaryOp(UnOp::Neg | UnOp::Not | UnOp::PtrMetadata, _)
            | Rvalue::ThreadLocalRef(_) => {}
        }
        Ok(())
    }

    fn terminator(&mut self, terminator: &TerminatorKind, body: &Body) -> Check {
        match terminator {
            TerminatorKind::Call { func, args, destination, .. } => {
                let to = Path::to(destination, body)?;
                if self.any_holds(args, body)? || self.holders.contains(&to.ty()) {
                    match self.session.callees.of_type(func.ty(body.locals())?)?.kind {
                        CalleeKind::Function(callee) if !callee.is_foreign_item() => {
                            require(!callee.fn_abi()?.c_variadic)?;
                            if !self.callees.contains(&callee) {
                                self.callees.push(callee);
                            }
                        }
                        CalleeKind::Nothing | CalleeKind::Panic => {}
                        _ => return Err(Unconfined),
                    }
                }
                self.store(to)
            }
            TerminatorKind::Drop { place, .. } => {
                let path = Path::to(place, body)?;
                let matters = self.is_in_field(&path) || self.holders.contains(&path.ty());
                require(!matters || Instance::resolve_drop_in_place(path.ty()).is_empty_shim())
            }
            TerminatorKind::TailCall { .. } | TerminatorKind::InlineAsm { .. } => Err(Unconfined),
            _ => Ok(()),
        }
    }
}
