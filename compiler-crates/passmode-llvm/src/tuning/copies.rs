//! Copies and fills with the widest access that their alignment allows.
//!
//! NVPTX's own go byte by byte above 128 bytes, and below never load through the read-only cache.

use std::fmt::Write;

use super::Helpers;
use crate::Result;
use crate::ir::{Builder, Instruction, Module, Opcode};
use crate::machine::Machine;

const WIDEST: u64 = 16;
/// The accesses of a known size that need no loop, and the loads that go before their stores.
const MAX_STRAIGHT: u64 = 32;
const BATCH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Copy,
    /// The two may overlap.
    Move,
    Fill,
}

/// All that a helper is made for. Its parameters are `%to`, `%from` (a fill's byte) and `%size`.
#[derive(Clone, Copy)]
struct Transfer {
    kind: Kind,
    /// Of the destination, and of the source.
    aligns: [u64; 2],
    size: Option<u64>,
}

pub fn run(module: &mut Module, machine: &Machine) -> Result<()> {
    let mut helpers = Helpers::default();
    for call in module.instructions() {
        let Some(transfer @ Transfer { kind, aligns: [to, from], size }) = Transfer::of(call)
        else {
            continue;
        };
        let (builder, mut arguments) = (Builder::before(call), call.arguments());
        arguments.truncate(3);
        arguments[2] = builder.cast(Opcode::ZExt, arguments[2], module.int_type(64));
        for argument in arguments.iter_mut().filter(|it| it.ty().is_pointer()) {
            *argument = builder.cast(Opcode::AddrSpaceCast, *argument, module.pointer_type(0));
        }
        let name = format!("passmode.{kind:?}.{to}.{from}.{}", size.unwrap_or(u64::MAX));
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = module.void_type().function(&types);
        builder
            .call(helpers.declare(module, &name, signature, || transfer.definition()), &arguments);
        call.erase();
    }
    if helpers.0.is_empty() {
        return Ok(());
    }
    helpers.define(module)?;
    machine
        .run_passes(module, "always-inline,function(instcombine<no-verify-fixpoint>,simplifycfg)")
}

fn chunk_type(bytes: u64) -> String {
    if bytes > 8 { format!("<{} x i32>", bytes / 4) } else { format!("i{}", 8 * bytes) }
}

impl Transfer {
    fn of(call: Instruction<'_>) -> Option<Transfer> {
        let kind = match call.intrinsic()?.as_str() {
            "llvm.memcpy" => Kind::Copy,
            "llvm.memmove" => Kind::Move,
            "llvm.memset" => Kind::Fill,
            _ => return None,
        };
        let aligns = [0, 1].map(|argument| call.argument_align(argument).min(WIDEST));
        let mut transfer = Transfer { kind, aligns, size: None };
        let most = if kind == Kind::Move { BATCH as u64 } else { MAX_STRAIGHT } * transfer.width();
        transfer.size =
            call.operand(2).as_unsigned().map(|it| it as u64).filter(|&size| size <= most);
        let is_volatile = !call.operand(3).is_zero();
        (!is_volatile).then_some(transfer)
    }

    /// The less aligned side is split by the code generator.
    fn width(self) -> u64 {
        self.aligns[0].max(self.aligns[1])
    }

    /// The powers of two below the width, falling.
    fn narrower(self) -> impl DoubleEndedIterator<Item = u64> {
        (0..self.width().ilog2()).rev().map(|power| 1 << power)
    }

    fn definition(self) -> String {
        let from = if self.kind == Kind::Fill { "i8" } else { "ptr" };
        let mut text = format!("(ptr %to, {from} %from, i64 %size) alwaysinline {{\nstart:\n");
        match self.size {
            Some(size) => self.straight(&mut text, size),
            None => self.looping(&mut text),
        }
        text + "ret void\n}"
    }

    /// Makes `%NAME`, the `bytes` at `offset`, which is a multiple of their number.
    fn load(self, text: &mut String, name: &str, offset: &str, bytes: u64) {
        let (ty, align) = (chunk_type(bytes), self.aligns[1].min(bytes));
        let _ = match self.kind {
            Kind::Fill => writeln!(
                text,
                "%{name}.first = insertelement <{bytes} x i8> poison, i8 %from, i32 0
                %{name}.all = shufflevector <{bytes} x i8> %{name}.first, <{bytes} x i8> poison, <{bytes} x i32> zeroinitializer
                %{name} = bitcast <{bytes} x i8> %{name}.all to {ty}"
            ),
            Kind::Copy | Kind::Move => writeln!(
                text,
                "%{name}.from = getelementptr inbounds i8, ptr %from, i64 {offset}
                %{name} = load {ty}, ptr %{name}.from, align {align}"
            ),
        };
    }

    fn store(self, text: &mut String, name: &str, offset: &str, bytes: u64) {
        let (ty, align) = (chunk_type(bytes), self.aligns[0].min(bytes));
        let _ = writeln!(
            text,
            "%{name}.to = getelementptr inbounds i8, ptr %to, i64 {offset}
            store {ty} %{name}, ptr %{name}.to, align {align}"
        );
    }

    fn straight(self, text: &mut String, size: u64) {
        let (mut chunks, mut offset) = (Vec::new(), 0);
        while offset < size {
            let bytes = self.width().min(1 << (size - offset).ilog2());
            chunks.push((format!("at{offset}"), offset.to_string(), bytes));
            offset += bytes;
        }
        for batch in chunks.chunks(if self.kind == Kind::Move { usize::MAX } else { BATCH }) {
            for (name, offset, bytes) in batch {
                self.load(text, name, offset, *bytes);
            }
            for (name, offset, bytes) in batch {
                self.store(text, name, offset, *bytes);
            }
        }
    }

    fn looping(self, text: &mut String) {
        let _ = writeln!(text, "%whole = and i64 %size, -{}", self.width());
        if self.kind == Kind::Move {
            *text += "%rises = icmp ugt ptr %to, %from\nbr i1 %rises, label %back, label %forth\nback:\n";
            for bytes in self.narrower().rev() {
                self.rest(text, "back", bytes);
            }
            self.chunks(text, "back");
            *text += "ret void\nforth:\n";
        }
        self.chunks(text, "forth");
        for bytes in self.narrower() {
            self.rest(text, "forth", bytes);
        }
    }

    /// The loop over all whole chunks, which goes `forth` or `back`.
    fn chunks(self, text: &mut String, way: &str) {
        let width = self.width();
        let (first, step, last, offset) = match way {
            "forth" => ("0", width.to_string(), "%whole", format!("%{way}.at")),
            _ => ("%whole", format!("-{width}"), "0", format!("%{way}.next")),
        };
        let _ = writeln!(
            text,
            "br label %{way}.enter
            {way}.enter:
            %{way}.none = icmp eq i64 %whole, 0
            br i1 %{way}.none, label %{way}.done, label %{way}.loop
            {way}.loop:
            %{way}.at = phi i64 [{first}, %{way}.enter], [%{way}.next, %{way}.loop]
            %{way}.next = add i64 %{way}.at, {step}"
        );
        self.load(text, &format!("{way}.chunk"), &offset, width);
        self.store(text, &format!("{way}.chunk"), &offset, width);
        let _ = writeln!(
            text,
            "%{way}.ends = icmp eq i64 %{way}.next, {last}
            br i1 %{way}.ends, label %{way}.done, label %{way}.loop
            {way}.done:"
        );
    }

    /// The piece of `bytes` after the whole chunks, if the size has one.
    fn rest(self, text: &mut String, way: &str, bytes: u64) {
        let name = format!("{way}.rest{bytes}");
        let _ = writeln!(
            text,
            "%{name}.bit = and i64 %size, {bytes}
            %{name}.none = icmp eq i64 %{name}.bit, 0
            br i1 %{name}.none, label %{name}.done, label %{name}.some
            {name}.some:
            %{name}.at = and i64 %size, -{}",
            2 * bytes
        );
        self.load(text, &name, &format!("%{name}.at"), bytes);
        self.store(text, &name, &format!("%{name}.at"), bytes);
        let _ = writeln!(text, "br label %{name}.done\n{name}.done:");
    }
}
