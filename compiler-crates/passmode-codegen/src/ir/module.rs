use std::fmt::{self, Display, Write};

use passmode_abi::{GlobalName, Quoted};

use super::{Linkage, Type, Value, WORD_BYTES, listed};

/// A run of bytes, or an address, in a variable's initial value.
pub enum Chunk {
    Bytes(Vec<u8>),
    Pointer { base: Value, offset: u64 },
}

pub enum Initializer {
    Chunks(Vec<Chunk>),
    /// This many bytes, with no initial value.
    Undefined(u64),
    /// Another module defines the variable.
    Elsewhere,
}

/// A global variable or constant.
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub thread_local: bool,
    pub address_space: u32,
    pub mutable: bool,
    pub initializer: Initializer,
    /// Whether LLVM must not put the initial value in the place of a load.
    pub opaque: bool,
    pub section: Option<String>,
    pub align: u64,
}

/// The text of a module's variables and functions.
#[derive(Default)]
pub struct Module {
    pub text: String,
}

impl Module {
    pub fn add(&mut self, item: impl Display) {
        writeln!(self.text, "{item}").expect("a string takes any text");
    }

    /// A line of the target's assembly, which comes before all that LLVM prints.
    pub fn assembly(&mut self, line: &str) {
        self.add(format_args!("module asm {}", Quoted(line.as_bytes())));
    }

    /// Keeps these variables although nothing refers to them. It can be called once.
    pub fn keep(&mut self, addresses: &[Value]) {
        let ty = Type::PTR.array(addresses.len() as u64);
        let addresses = listed(addresses.iter().map(Value::typed));
        self.add(format_args!(
            r#"@llvm.used = appending global {ty} [{addresses}], section "llvm.metadata""#
        ));
    }
}

impl Chunk {
    pub fn size(&self) -> u64 {
        match self {
            Chunk::Bytes(bytes) => bytes.len() as u64,
            Chunk::Pointer { .. } => WORD_BYTES,
        }
    }

    fn ty(&self) -> Type {
        match self {
            Chunk::Bytes(bytes) => Type::bytes(bytes.len() as u64),
            Chunk::Pointer { base, .. } => base.ty.clone(),
        }
    }
}

impl Display for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Chunk::Bytes(bytes) if bytes.iter().all(|byte| *byte == 0) => {
                write!(f, "{} zeroinitializer", self.ty())
            }
            Chunk::Bytes(bytes) => write!(f, "{} c{}", self.ty(), Quoted(bytes)),
            Chunk::Pointer { base, offset } => base.clone().displaced(*offset).typed().fmt(f),
        }
    }
}

impl Global {
    pub fn address(&self) -> Value {
        Value::global(&self.name, self.address_space)
    }
}

impl Display for Global {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // LLVM wants `thread_local` before `unnamed_addr`, and no variable has both.
        write!(f, "{} = {}", GlobalName(&self.name), self.linkage)?;
        if self.thread_local {
            f.write_str("thread_local ")?;
        }
        if self.address_space != 0 {
            write!(f, "addrspace({}) ", self.address_space)?;
        }
        if self.opaque {
            f.write_str("externally_initialized ")?;
        }
        f.write_str(if self.mutable { "global " } else { "constant " })?;
        match &self.initializer {
            Initializer::Chunks(chunks) if chunks.len() == 1 => chunks[0].fmt(f)?,
            Initializer::Chunks(chunks) => {
                let ty = Type::PackedStruct(chunks.iter().map(Chunk::ty).collect());
                write!(f, "{ty} <{{ {} }}>", listed(chunks))?;
            }
            Initializer::Undefined(size) => write!(f, "{} undef", Type::bytes(*size))?,
            Initializer::Elsewhere => Type::bytes(0).fmt(f)?,
        }
        if let Some(section) = &self.section {
            write!(f, ", section {}", Quoted(section.as_bytes()))?;
        }
        write!(f, ", align {}", self.align)
    }
}
