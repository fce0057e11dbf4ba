//! The names within one function, and the frame and the registers that they take.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::symbols::{Symbol, Symbols, size_of_variable};
use crate::memory::{Extent, GAP, PARAMETERS};
use crate::program::{Function, Local, Pc, Program, Register, Slot, Source, Special};
use crate::syntax::{self, Statement, Storage, Target, Variable};
use crate::types::{Space, Type};
use crate::{Error, Result};

/// CUDA's limit for all of a kernel's parameters.
const MAX_PARAMETER_BYTES: u64 = 32_764;

/// What a function needs beside its code.
#[derive(Default)]
pub struct Uses {
    pub shared: BTreeSet<usize>,
    pub callees: BTreeSet<usize>,
    pub calls_indirectly: bool,
    pub kernel_parameters: Vec<Extent>,
}

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Register(Register, Type),
    /// A local variable or a function's parameter.
    Frame(FrameVariable<'a>),
    Symbol(Symbol),
}

#[derive(Clone, Copy)]
pub struct FrameVariable<'a> {
    name: &'a str,
    /// Tells it from all others of the function.
    number: usize,
    pub space: Space,
    pub offset: usize,
    pub size: u64,
    align: u64,
}

#[derive(Clone)]
pub enum Label<'a> {
    Instruction(Pc),
    Branches(Vec<&'a str>),
    Callees,
}

/// One pair of braces.
#[derive(Default)]
struct Braces<'a> {
    bindings: FxHashMap<&'a str, Binding<'a>>,
    /// `%r<n>`, whose registers are bound once they are used.
    numbered: FxHashMap<&'a str, (u64, Type)>,
    labels: FxHashMap<&'a str, Label<'a>>,
    /// Where the frame's free bytes start.
    frame_top: usize,
}

pub struct Scope<'a, 'm> {
    pub symbols: &'m mut Symbols<'a>,
    pub program: &'m mut Program,
    pub uses: Uses,
    function: Function,
    /// The open ones, the innermost last.
    open: Vec<Braces<'a>>,
    /// Those that are still to open, the next one last.
    coming: Vec<Braces<'a>>,
    frame_variables: usize,
    /// The register with the address of each frame variable that needs one, by its number.
    addresses: FxHashMap<usize, Register>,
}

/// Each pair of braces with its labels, which may be used before they stand.
fn braces_with_labels<'a>(body: &[Statement<'a>], mut pc: Pc) -> Result<Vec<Braces<'a>>> {
    let (mut all, mut open) = (vec![Braces::default()], vec![0]);
    for statement in body {
        match statement {
            Statement::Open => {
                open.push(all.len());
                all.push(Braces::default());
            }
            Statement::Close { .. } => _ = open.pop(),
            Statement::Instruction(_) => pc += 1,
            Statement::Variable(_) => {}
            Statement::Label { line, name, target } => {
                let label = match target {
                    Target::NextInstruction => Label::Instruction(pc),
                    Target::Branches(names) => Label::Branches(names.clone()),
                    Target::Callees => Label::Callees,
                };
                if all[open[open.len() - 1]].labels.insert(name, label).is_some() {
                    return Err(Error::at(*line, format!("`{name}` is defined twice")));
                }
            }
        }
    }
    Ok(all)
}

impl<'a, 'm> Scope<'a, 'm> {
    pub fn new(
        syntax: &syntax::Function<'a>,
        symbols: &'m mut Symbols<'a>,
        program: &'m mut Program,
    ) -> Result<Self> {
        let body = syntax.body.as_deref().unwrap_or_default();
        let mut coming = braces_with_labels(body, program.code.len() as Pc)?;
        coming.reverse();
        let (name, registers) = (syntax.name.into(), Register::RESERVED as usize);
        let mut scope = Scope {
            symbols,
            program,
            uses: Uses::default(),
            function: Function { name, registers, ..Function::default() },
            open: vec![Braces::default()],
            coming,
            frame_variables: 0,
            addresses: FxHashMap::default(),
        };
        for result in &syntax.results {
            let slot = scope.declare_parameter(result)?;
            scope.function.results.push(slot);
        }
        for parameter in &syntax.parameters {
            if syntax.is_kernel {
                scope.declare_kernel_parameter(parameter)?;
            } else {
                let slot = scope.declare_parameter(parameter)?;
                scope.function.parameters.push(slot);
            }
        }
        scope.open();
        Ok(scope)
    }

    pub fn finish(self) -> (Function, Uses) {
        (self.function, self.uses)
    }

    pub fn open(&mut self) {
        let frame_top = self.innermost().frame_top;
        self.open.push(Braces { frame_top, ..self.coming.pop().expect("they were counted") });
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    fn innermost(&mut self) -> &mut Braces<'a> {
        self.open.last_mut().expect("the parameters' stay open")
    }

    fn new_register(&mut self) -> Register {
        self.function.registers += 1;
        Register(self.function.registers as u32 - 1)
    }

    fn bind(&mut self, variable: &Variable<'a>, binding: Binding<'a>) -> Result<()> {
        match self.innermost().bindings.insert(variable.name, binding) {
            Some(_) => {
                Err(Error::at(variable.line, format!("`{}` is defined twice", variable.name)))
            }
            None => Ok(()),
        }
    }

    pub fn declare(&mut self, variable: &Variable<'a>) -> Result<()> {
        let Variable { line, name, ty, align, .. } = *variable;
        if !variable.initializer.is_empty() {
            return Err(Error::at(line, format!("`{name}` cannot have an initializer")));
        }
        if let Some(count) = variable.numbered {
            self.innermost().numbered.insert(name, (count, ty));
            return Ok(());
        }
        let binding = match variable.storage {
            Storage::Register => Binding::Register(self.new_register(), ty),
            Storage::Memory(Space::Shared) => {
                Binding::Symbol(self.symbols.shared(variable, self.program)?)
            }
            Storage::Memory(space @ (Space::Local | Space::Parameter)) => {
                let (size, offset) = (size_of_variable(variable)?, self.innermost().frame_top);
                let top = offset + size.next_multiple_of(8) as usize;
                self.innermost().frame_top = top;
                self.function.frame_bytes = self.function.frame_bytes.max(top);
                self.frame_variables += 1;
                let number = self.frame_variables;
                Binding::Frame(FrameVariable { name, number, space, offset, size, align })
            }
            Storage::Memory(_) => {
                return Err(Error::at(
                    line,
                    format!("`{name}` must be declared outside functions"),
                ));
            }
        };
        self.bind(variable, binding)
    }

    fn declare_parameter(&mut self, variable: &Variable<'a>) -> Result<Slot> {
        self.declare(variable)?;
        self.slot(variable.name, variable.line)
    }

    fn declare_kernel_parameter(&mut self, variable: &Variable<'a>) -> Result<()> {
        let (size, space) = (size_of_variable(variable)?, Space::Parameter);
        let (end, offset) = match self.uses.kernel_parameters.last() {
            Some(last) => (last.end(), last.offset + last.size.next_multiple_of(8) as usize),
            None => (PARAMETERS.start, 0),
        };
        let address = (end + GAP).next_multiple_of(variable.align.max(GAP));
        let total: u64 = self.uses.kernel_parameters.iter().map(|extent| extent.size).sum();
        if total + size > MAX_PARAMETER_BYTES || address + size > PARAMETERS.end {
            let message = format!("a kernel's parameters exceed {MAX_PARAMETER_BYTES} bytes");
            return Err(Error::at(variable.line, message));
        }
        if variable.storage != Storage::Memory(space) {
            return Err(Error::at(variable.line, "a kernel's parameter is a `.param`"));
        }
        let name = self.program.add_name(variable.name);
        self.uses.kernel_parameters.push(Extent { address, size, offset, name });
        self.bind(variable, Binding::Symbol(Symbol::Variable { space, address, shared: None }))
    }

    pub fn lookup(&mut self, name: &'a str, line: u32) -> Result<Binding<'a>> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u64>().unwrap_or(u64::MAX);
        for depth in (0..self.open.len()).rev() {
            if let Some(&binding) = self.open[depth].bindings.get(name) {
                return Ok(self.used(binding));
            }
            if let Some(&(count, ty)) = self.open[depth].numbered.get(prefix)
                && number < count
            {
                let binding = Binding::Register(self.new_register(), ty);
                self.open[depth].bindings.insert(name, binding);
                return Ok(binding);
            }
        }
        let symbol = self.symbols.get(name, line)?;
        Ok(self.used(Binding::Symbol(symbol)))
    }

    fn used(&mut self, binding: Binding<'a>) -> Binding<'a> {
        if let Binding::Symbol(Symbol::Variable { shared: Some(index), .. }) = binding {
            self.uses.shared.insert(index);
        }
        binding
    }

    pub fn label(&self, name: &str, line: u32) -> Result<Label<'a>> {
        let label = self.open.iter().rev().find_map(|braces| braces.labels.get(name));
        label.cloned().ok_or_else(|| Error::at(line, format!("there is no label `{name}`")))
    }

    /// What passes a parameter or a result.
    pub fn slot(&mut self, name: &'a str, line: u32) -> Result<Slot> {
        match self.lookup(name, line)? {
            Binding::Register(register, ty) => {
                let source = Source { register, mask: ty.mask(), flip: 0 };
                Ok(Slot::Register { source, size: ty.bytes() as usize })
            }
            Binding::Frame(FrameVariable { space: Space::Parameter, offset, size, .. }) => {
                Ok(Slot::Frame { offset, size: size as usize })
            }
            _ => Err(Error::at(line, format!("`{name}` is neither a register nor a `.param`"))),
        }
    }

    /// The register that holds a frame variable's local address.
    pub fn address_of(&mut self, variable: FrameVariable<'a>) -> Register {
        let FrameVariable { name, number, offset, size, align, .. } = variable;
        if let Some(&register) = self.addresses.get(&number) {
            return register;
        }
        let (register, name) = (self.new_register(), self.program.add_name(name));
        self.function.locals.push(Local { register, name, offset, size, align });
        self.addresses.insert(number, register);
        register
    }

    /// The register that holds a special register's value.
    pub fn special(&mut self, special: Special) -> Register {
        if let Some(&(register, _)) = self.function.specials.iter().find(|it| it.1 == special) {
            return register;
        }
        let register = self.new_register();
        self.function.specials.push((register, special));
        register
    }
}
