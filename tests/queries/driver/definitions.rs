//! Crates, and what they define.

use rustc_public::mir::mono::{self, Instance, MonoItem, StaticDef};
use rustc_public::rustc_internal::internal;
use rustc_public::target::{MachineInfo, SessionInfo};
use rustc_public::ty::{
    AdtDef, AssocContainer, AssocItem, AssocKind, ClauseKind, ConstDef, FnDef, ForeignItemKind,
    GenericDef, GenericPredicates, ImplDef, OutlivesPredicate, PredicateKind, Span, TraitDef,
    TraitRef, VtblEntry,
};
use rustc_public::{Crate, CrateDef, CrateDefType, CrateItem, DefId, ItemKind};

use crate::sweep::{Subject, Sweep};

impl Sweep<'_> {
    pub fn local_crate(&mut self) {
        ask!(self, (SessionInfo::current(), MachineInfo::target(), mono::recursion_limit()));
        self.krate(&rustc_public::local_crate());
        let items = get!(self, rustc_public::all_local_items());
        agree!(self, rustc_public::entry_fn().is_none_or(|main| main.kind() == ItemKind::Fn));
        for item in items.into_iter().chain(get!(self, rustc_public::local_global_asm())) {
            self.root(Subject::Item(item));
        }
        for krate in get!(self, rustc_public::external_crates()) {
            agree!(self, rustc_public::find_crates(&krate.name).contains(&krate));
        }
        for item in get!(self, rustc_public::all_mono_items()) {
            let tcx = self.tcx;
            ask!(self, internal(tcx, &item));
            match item {
                MonoItem::Fn(instance) => self.root(Subject::Instance(instance)),
                MonoItem::Static(item) => self.root(Subject::Static(item)),
                MonoItem::GlobalAsm(_) => {}
            }
        }
    }

    /// A crate that is not the one being compiled.
    pub fn other_crate(&mut self, krate: &Crate) {
        let (traits, impls) =
            get!(self, (rustc_public::all_trait_decls(), rustc_public::all_trait_impls()));
        agree!(self, traits.iter().filter(|it| it.krate() == *krate).eq(&krate.trait_decls()));
        agree!(self, impls.iter().filter(|it| it.krate() == *krate).eq(&krate.trait_impls()));
        self.krate(krate);
    }

    fn krate(&mut self, krate: &Crate) {
        for function in get!(self, krate.fn_defs()) {
            self.root(Subject::Function(function));
        }
        for item in get!(self, krate.statics()) {
            self.root(Subject::Static(item));
        }
        for adt in get!(self, krate.adts()) {
            self.root(Subject::Adt(adt));
        }
        for def in get!(self, krate.trait_decls()) {
            self.root(Subject::Trait(def));
        }
        for def in get!(self, krate.trait_impls()) {
            self.root(Subject::Impl(def));
        }
        for module in get!(self, krate.foreign_modules()) {
            self.root(Subject::Definition(module.0));
            for item in get!(self, module.module().items()) {
                ask!(self, item.ty());
                match get!(self, item.kind()) {
                    ForeignItemKind::Fn(function) => self.root(Subject::Function(function)),
                    ForeignItemKind::Static(item) => self.root(Subject::Static(item)),
                    ForeignItemKind::Type(ty) => self.root(Subject::Ty(ty)),
                }
            }
        }
    }

    /// What any kind of definition can be asked.
    pub fn definition(&mut self, id: DefId) {
        let def = GenericDef(id);
        ask!(self, (def.name(), def.trimmed_name(), def.krate()));
        ask!(self, def.tool_attrs(&["rustfmt".into(), "skip".into()]));
        for attribute in ask!(self, def.all_tool_attrs()).unwrap_or_default() {
            self.reach(Subject::Span(attribute.span()));
        }
        if let Some(parent) = get!(self, id.parent()) {
            self.reach(Subject::Definition(parent));
        }
        let span = get!(self, def.span());
        self.reach(Subject::Span(span));
    }

    pub fn span(&mut self, span: Span) {
        ask!(self, (span.get_filename(), span.get_lines(), span.diagnostic()));
        ask!(self, span.debug_location(span));
    }

    pub fn item(&mut self, item: CrateItem) {
        self.reach(Subject::Definition(item.0));
        ask!(self, item.is_foreign_item());
        if let Some(ty) = ask!(self, item.ty()) {
            self.reach(Subject::Ty(ty));
        }
        let kind = get!(self, item.kind());
        agree!(self, StaticDef::try_from(item).is_ok() == (kind == ItemKind::Static));
        agree!(self, item.global_asm().is_some() == (kind == ItemKind::GlobalAsm));
        let instance = get!(self, Instance::try_from(item));
        agree!(self, instance.is_err() == item.requires_monomorphization());
        if let Ok(instance) = instance {
            self.reach(Subject::Instance(instance));
        }
        let body = get!(self, item.body());
        agree!(self, item.has_body() == body.is_some());
        self.generic_body(item.0, body);
    }

    pub fn function(&mut self, function: FnDef) {
        self.reach(Subject::Item(CrateItem(function.0)));
        ask!(self, function.constness());
        ask!(self, function.asyncness());
        agree!(self, function.static_references().ok().is_none_or(|it| it.len() == function.param_names().len()));
        agree!(self, function.param_names().len() == function.fn_sig().value.inputs().len());
        if let Some(intrinsic) = get!(self, function.as_intrinsic()) {
            ask!(self, intrinsic.fn_name());
            agree!(self, intrinsic.must_be_overridden() != function.has_body());
        }
    }

    pub fn static_item(&mut self, item: StaticDef) {
        self.reach(Subject::Item(item.into()));
        ask!(self, (Instance::from(item), item.is_nested()));
        let initializer = get!(self, item.eval_initializer());
        agree!(self, initializer.is_err() == CrateItem::from(item).is_foreign_item());
        if let Ok(initializer) = initializer {
            self.allocation(&initializer);
            let layout = get!(self, item.ty().layout().unwrap().shape());
            agree!(self, initializer.bytes.len() == layout.size.bytes());
        }
    }

    pub fn adt(&mut self, adt: AdtDef) {
        self.reach(Subject::Definition(adt.0));
        ask!(self, (adt.kind(), adt.is_box(), adt.is_simd(), adt.is_unsafe_cell(), adt.repr()));
        let ty = get!(self, adt.ty());
        self.reach(Subject::Ty(ty));
        for variant in get!(self, adt.variants()) {
            ask!(self, variant.name());
            agree!(self, adt.variant(variant.idx()) == Some(variant));
            if let Some(discriminant) = ask!(self, adt.discriminant_for_variant(variant.idx())) {
                agree!(self, Some(discriminant.ty) == ty.kind().discriminant_ty());
            }
            for field in get!(self, variant.fields()) {
                self.reach(Subject::Definition(field.def_id()));
                let ty = get!(self, field.ty());
                self.reach(Subject::Ty(ty));
            }
        }
    }

    pub fn trait_def(&mut self, def: TraitDef) {
        self.reach(Subject::Definition(def.0));
        ask!(self, (def.fn_trait_kind(), def.async_fn_trait_kind()));
        let items = ask!(self, def.associated_items());
        self.associated_items(items.unwrap_or_default());
        let declaration = get!(self, TraitDef::declaration(&def));
        for parameter in get!(self, declaration.generics_of()).params {
            self.reach(Subject::Definition(parameter.def_id.0));
        }
        let explicit = get!(self, declaration.explicit_predicates_of());
        let all = get!(self, declaration.predicates_of());
        agree!(self, explicit.predicates.iter().all(|it| all.predicates.contains(it)));
        self.predicates(all);
        for bound in get!(self, declaration.const_bounds()) {
            self.trait_ref(&bound);
        }
    }

    fn predicates(&mut self, predicates: GenericPredicates) {
        for (predicate, span) in predicates.predicates {
            self.reach(Subject::Span(span));
            let PredicateKind::Clause(clause) = predicate else { continue };
            match clause {
                ClauseKind::Trait(predicate) => self.trait_ref(&predicate.trait_ref),
                ClauseKind::TypeOutlives(OutlivesPredicate(ty, _)) => self.reach(Subject::Ty(ty)),
                ClauseKind::Projection(predicate) => {
                    self.args(&predicate.projection_term.args);
                    self.term(predicate.term);
                }
                ClauseKind::WellFormed(term) => self.term(term),
                ClauseKind::ConstArgHasType(constant, _)
                | ClauseKind::ConstEvaluatable(constant) => self.reach(Subject::TyConst(constant)),
                ClauseKind::RegionOutlives(_) => {}
            }
        }
    }

    pub fn trait_impl(&mut self, def: ImplDef) {
        self.reach(Subject::Definition(def.0));
        let trait_ref = get!(self, def.trait_impl()).value;
        self.trait_ref(&trait_ref);
        let items = get!(self, def.associated_items());
        self.associated_items(items);
    }

    fn associated_items(&mut self, items: Vec<AssocItem>) {
        for AssocItem { def_id, kind, container } in items {
            self.reach(match kind {
                AssocKind::Fn { .. } => Subject::Function(FnDef(def_id.0)),
                AssocKind::Const { .. } | AssocKind::Type { .. } => Subject::Definition(def_id.0),
            });
            if let AssocKind::Const { .. } = kind {
                ask!(self, ConstDef(def_id.0).ty());
            }
            if let AssocContainer::TraitImpl(declared) = container {
                self.reach(Subject::Definition(declared.0));
            }
        }
    }

    pub fn trait_ref(&mut self, trait_ref: &TraitRef) {
        self.reach(Subject::Trait(trait_ref.def_id));
        self.args(trait_ref.args());
        let entries = get!(self, trait_ref.vtable_entries());
        agree!(self, trait_ref.vtable_entry(entries.len()).is_none());
        agree!(self, trait_ref.vtable_entry(0).as_ref() == entries.first());
        for entry in entries {
            if let VtblEntry::Method(instance) = entry {
                self.reach(Subject::Instance(instance));
            }
        }
    }
}
