//! Types, their layouts and signatures.

use std::ops::ControlFlow;

use rustc_public::abi::{FieldsShape, FnAbi, Layout, PassMode, Scalar, ValueAbi, VariantsShape};
use rustc_public::mir::mono::Instance;
use rustc_public::target::MachineInfo;
use rustc_public::ty::{
    ClosureKind, ExistentialPredicate, GenericArgKind, GenericArgs, MirConst, RigidTy, TermKind,
    Ty, TyConst, TyKind, VariantIdx,
};
use rustc_public::visitor::{Visitable, Visitor};
use rustc_public::{CrateDefType, ErrorKind};

use crate::sweep::{Subject, Sweep};

/// Collects the types and constants that a type is directly made of.
struct Parts(Vec<Subject>);

impl Visitor for Parts {
    type Break = ();

    fn visit_ty(&mut self, ty: &Ty) -> ControlFlow<()> {
        self.0.push(Subject::Ty(*ty));
        ControlFlow::Continue(())
    }

    fn visit_const(&mut self, constant: &TyConst) -> ControlFlow<()> {
        self.0.push(Subject::TyConst(constant.clone()));
        ControlFlow::Continue(())
    }
}

impl Sweep<'_> {
    pub fn args(&mut self, args: &GenericArgs) {
        for arg in &args.0 {
            match arg {
                GenericArgKind::Type(ty) => self.reach(Subject::Ty(*ty)),
                GenericArgKind::Const(constant) => self.reach(Subject::TyConst(constant.clone())),
                GenericArgKind::Lifetime(_) => {}
            }
        }
    }

    pub fn term(&mut self, term: TermKind) {
        self.reach(match term {
            TermKind::Type(ty) => Subject::Ty(ty),
            TermKind::Const(constant) => Subject::TyConst(constant),
        });
    }

    pub fn ty(&mut self, ty: Ty) {
        ask!(self, ty.to_string());
        ask!(self, (ty.is_freeze(), ty.is_unpin(), ty.is_sync(), ty.unsafe_binder()));
        if let Some(drop) = ask!(self, Instance::resolve_drop_in_place(ty)) {
            self.reach(Subject::Instance(drop));
        }
        match ask!(self, ty.layout()) {
            Some(Ok(layout)) => self.layout(ty, layout),
            Some(Err(error)) => agree!(self, matches!(error.kind(), ErrorKind::Layout(_))),
            None => {}
        }
        let kind = get!(self, ty.kind());
        ask!(self, (kind.discriminant_ty(), kind.builtin_deref(true), kind.is_cstr()));
        let mut parts = Parts(Vec::new());
        ask!(self, ty.super_visit(&mut parts));
        for part in parts.0 {
            self.reach(part);
        }
        if let Some(Some(signature)) = ask!(self, kind.fn_sig()) {
            for ty in &signature.value.inputs_and_output {
                self.reach(Subject::Ty(*ty));
            }
            ask!(self, signature.clone().variadic_call_abi(&[ty, Ty::usize_ty()]));
            if let Some(Ok(abi)) = ask!(self, signature.clone().fn_ptr_abi()) {
                self.fn_abi(&abi);
            }
        }
        match kind {
            TyKind::RigidTy(rigid) => self.rigid_ty(ty, rigid),
            TyKind::Alias(_, alias) => self.reach(Subject::Definition(alias.def_id.0)),
            TyKind::Param(_) | TyKind::Bound(..) => {}
        }
    }

    fn rigid_ty(&mut self, ty: Ty, rigid: RigidTy) {
        ask!(self, Ty::from_rigid_kind(rigid.clone()));
        match rigid {
            RigidTy::Adt(adt, args) => {
                self.reach(Subject::Adt(adt));
                ask!(self, adt.ty_with_args(&args));
                for field in adt.variants_iter().flat_map(|variant| variant.fields()) {
                    let ty = get!(self, field.ty_with_args(&args));
                    self.reach(Subject::Ty(ty));
                }
            }
            RigidTy::FnDef(function, args) => {
                self.reach(Subject::Function(function));
                let direct = get!(self, Instance::resolve(function, &args));
                let pointer = get!(self, Instance::resolve_for_fn_ptr(function, &args));
                agree!(self, direct.is_ok() == pointer.is_ok());
                for instance in [direct, pointer].into_iter().flatten() {
                    self.reach(Subject::Instance(instance));
                }
            }
            RigidTy::Closure(closure, args) => {
                self.reach(Subject::Definition(closure.0));
                let body = get!(self, closure.body());
                self.generic_body(closure.0, body);
                for kind in [ClosureKind::Fn, ClosureKind::FnMut, ClosureKind::FnOnce] {
                    if let Ok(it) = get!(self, Instance::resolve_closure(closure, &args, kind)) {
                        self.reach(Subject::Instance(it));
                    }
                }
            }
            RigidTy::Coroutine(coroutine, args) => {
                self.reach(Subject::Definition(coroutine.0));
                ask!(self, coroutine.discriminant_for_variant(&args, VariantIdx::from_index(0)));
                let body = get!(self, coroutine.body());
                self.generic_body(coroutine.0, body);
            }
            RigidTy::Dynamic(predicates, _) => {
                ask!(self, ty.supertrait_vtable_slot(ty));
                for predicate in predicates {
                    match predicate.value {
                        ExistentialPredicate::Trait(it) => self.trait_ref(&it.with_self_ty(ty)),
                        ExistentialPredicate::Projection(it) => {
                            self.reach(Subject::Trait(it.def_id))
                        }
                        ExistentialPredicate::AutoTrait(def) => self.reach(Subject::Trait(def)),
                    }
                }
            }
            RigidTy::Foreign(def) => self.reach(Subject::Definition(def.0)),
            RigidTy::CoroutineClosure(def, _) => self.reach(Subject::Definition(def.0)),
            _ => {}
        }
    }

    fn layout(&mut self, ty: Ty, layout: Layout) {
        let shape = get!(self, layout.shape());
        let is_zero_sized = shape.is_sized() && shape.size.bytes() == 0;
        agree!(self, MirConst::try_new_zero_sized(ty).is_ok() == is_zero_sized);
        agree!(self, shape.variants != VariantsShape::Empty || layout.is_uninhabited());
        match shape.abi {
            ValueAbi::Scalar(scalar) => self.scalar(scalar),
            ValueAbi::ScalarPair(first, second) => {
                self.scalar(first);
                self.scalar(second);
            }
            _ => {}
        }
        if let FieldsShape::Arbitrary { offsets } = &shape.fields {
            let order = get!(self, layout.fields_in_memory_order().unwrap());
            agree!(self, order.is_sorted_by_key(|field| offsets[*field]));
            agree!(self, shape.fields.fields_by_offset_order().len() == order.len());
        }
        let Ok(fields) = get!(self, ty.layout_field_tys()) else {
            agree!(self, ty.layout().is_err());
            return;
        };
        let is_array = matches!(shape.fields, FieldsShape::Array { .. });
        agree!(self, fields.len() == if is_array { 1 } else { shape.fields.count() });
        for field in fields {
            self.reach(Subject::Ty(field));
        }
    }

    fn scalar(&mut self, scalar: Scalar) {
        let (Scalar::Initialized { value, .. } | Scalar::Union { value }) = scalar;
        ask!(self, scalar.has_niche(&MachineInfo::target()));
        agree!(self, value.align() <= value.size(&MachineInfo::target()).bytes() as u64);
    }

    pub fn fn_abi(&mut self, abi: &FnAbi) {
        for arg in abi.args.iter().chain([&abi.ret]) {
            self.reach(Subject::Ty(arg.ty));
            match &arg.mode {
                PassMode::Cast { cast, .. } => _ = ask!(self, cast.rest.unit.align()),
                PassMode::Direct(attrs) | PassMode::Indirect { attrs, .. } => {
                    ask!(self, (attrs.regular(), attrs.dereferenceable_size()));
                }
                PassMode::Ignore | PassMode::Pair(..) => {}
            }
        }
    }
}
