//! The backend's errors, as rustc prints its own.

use passmode_abi::kernel::Planner;
use passmode_codegen::{Diagnostic, Output};
use passmode_llvm::Problem;
use rustc_middle::ty::tls;
use rustc_public::CrateDef;
use rustc_public::rustc_internal::internal;

use crate::rustc::Reported;

pub fn report(diagnostics: Vec<Diagnostic>) -> Reported {
    tls::with(|tcx| {
        for Diagnostic { message, span, notes } in diagnostics {
            let mut error = tcx.dcx().struct_span_err(internal(tcx, span), message);
            for (span, note) in notes {
                error.span_note(internal(tcx, span), note);
            }
            error.emit();
        }
    });
    Reported
}

/// Reports each of LLVM's problems at its place in the source, as far as that can be found.
pub fn report_llvm(problems: Vec<Problem>, _: &Planner, output: &Output) -> Reported {
    for Problem { message, detail, function, .. } in problems {
        let kernel = output.kernels.iter().find(|it| Some(&it.symbol) == function.as_ref());
        tls::with(|tcx| {
            let mut error = tcx.dcx().struct_err(message);
            if let Some(kernel) = kernel {
                error.span(internal(tcx, kernel.instance.def.span()));
            }
            if let Some(detail) = detail {
                error.note(format!("LLVM says: {detail}"));
            }
            error.emit();
        });
    }
    Reported
}

pub fn warn(message: impl Into<String>) {
    tls::with(|tcx| tcx.dcx().warn(message.into()));
}

pub fn note(message: String) {
    tls::with(|tcx| tcx.dcx().note(message));
}
