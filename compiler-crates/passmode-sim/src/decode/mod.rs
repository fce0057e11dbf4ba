//! What each instruction means: from its text to an [`Operation`].

mod bits;
mod compare;
mod control;
mod convert;
mod decoder;
mod float;
mod integer;
mod matrix;
mod memory;
mod movement;
mod rank;
mod scope;
mod symbols;
mod warp;

use self::decoder::Decoder;
pub use self::decoder::literal;
use self::scope::Scope;
pub use self::scope::Uses;
pub use self::symbols::{Symbol, Symbols, size_of_variable};
use crate::Class::{
    self, Atomic, Control, Conversion, Integer, Memory, Move, Synchronization, Warp,
};
use crate::program::{Body, Instruction, Operation, Pc, Program};
use crate::syntax::{self, Statement};
use crate::types::Type;
use crate::{Error, Result};

/// What each instruction's function takes.
type D<'d, 'a, 'm, 's> = &'d mut Decoder<'a, 'm, 's>;
type Decode = fn(D) -> Result<Operation>;

/// Sorted. An instruction on floats counts in their class, whatever its row says.
const OPCODES: &[(&str, Class, Decode)] = &[
    ("abs", Integer, |d| d.by_type(integer::abs, float::abs)),
    ("activemask", Warp, warp::activemask),
    ("add", Integer, |d| d.by_type(integer::add, float::add)),
    ("addc", Integer, integer::addc),
    ("alloca", Move, memory::alloca),
    ("and", Integer, bits::and),
    ("atom", Atomic, memory::atom),
    ("bar", Synchronization, warp::bar),
    ("barrier", Synchronization, warp::barrier),
    ("bfe", Integer, bits::bfe),
    ("bfi", Integer, bits::bfi),
    ("bfind", Integer, bits::bfind),
    ("bmsk", Integer, bits::bmsk),
    ("bra", Control, control::bra),
    ("brev", Integer, bits::brev),
    ("brkpt", Control, |_| Ok(Operation::Trap)),
    ("brx", Control, control::brx),
    ("call", Control, control::call),
    ("clz", Integer, bits::clz),
    ("cnot", Integer, bits::cnot),
    ("copysign", Integer, float::copysign),
    ("cos", Integer, float::cos),
    ("cp", Memory, matrix::cp),
    ("cvt", Conversion, convert::cvt),
    ("cvta", Move, movement::cvta),
    ("div", Integer, |d| d.by_type(integer::div, float::div)),
    ("dp2a", Integer, integer::dp2a),
    ("dp4a", Integer, integer::dp4a),
    ("elect", Warp, warp::elect),
    ("ex2", Integer, float::ex2),
    ("exit", Control, |_| Ok(Operation::Exit)),
    ("fence", Synchronization, memory::fence),
    ("fma", Integer, float::fma),
    ("fns", Integer, bits::fns),
    ("isspacep", Move, movement::isspacep),
    ("ld", Memory, memory::ld),
    ("ldmatrix", Memory, matrix::ldmatrix),
    ("ldu", Memory, memory::ldu),
    ("lg2", Integer, float::lg2),
    ("lop3", Integer, bits::lop3),
    ("mad", Integer, |d| d.by_type(integer::mad, float::mad)),
    ("mad24", Integer, integer::mad24),
    ("madc", Integer, integer::madc),
    ("match", Warp, warp::match_),
    ("max", Integer, |d| d.by_type(integer::max, float::max)),
    ("membar", Synchronization, memory::membar),
    ("min", Integer, |d| d.by_type(integer::min, float::min)),
    ("mma", Class::Matrix, matrix::mma),
    ("mov", Move, movement::mov),
    ("mul", Integer, |d| d.by_type(integer::mul, float::mul)),
    ("mul24", Integer, integer::mul24),
    ("nanosleep", Control, control::nanosleep),
    ("neg", Integer, |d| d.by_type(integer::neg, float::neg)),
    ("not", Integer, bits::not),
    ("or", Integer, bits::or),
    ("popc", Integer, bits::popc),
    ("prefetch", Memory, memory::prefetch),
    ("prmt", Integer, bits::prmt),
    ("rcp", Integer, float::rcp),
    ("red", Atomic, memory::red),
    ("redux", Warp, warp::redux),
    ("rem", Integer, integer::rem),
    ("ret", Control, control::ret),
    ("rsqrt", Integer, float::rsqrt),
    ("sad", Integer, integer::sad),
    ("selp", Integer, compare::selp),
    ("set", Integer, compare::set),
    ("setp", Integer, compare::setp),
    ("shf", Integer, bits::shf),
    ("shfl", Warp, warp::shfl),
    ("shl", Integer, bits::shl),
    ("shr", Integer, bits::shr),
    ("sin", Integer, float::sin),
    ("slct", Integer, compare::slct),
    ("sqrt", Integer, float::sqrt),
    ("st", Memory, memory::st),
    ("stackrestore", Move, memory::stackrestore),
    ("stacksave", Move, memory::stacksave),
    ("sub", Integer, |d| d.by_type(integer::sub, float::sub)),
    ("subc", Integer, integer::subc),
    ("szext", Integer, bits::szext),
    ("tanh", Integer, float::tanh),
    ("testp", Integer, compare::testp),
    ("trap", Control, |_| Ok(Operation::Trap)),
    ("vote", Warp, warp::vote),
    ("xor", Integer, bits::xor),
];

/// Every instruction that the simulator knows, by its name without modifiers.
pub fn opcodes() -> Vec<&'static str> {
    OPCODES.iter().map(|&(name, ..)| name).collect()
}

/// Adds the code of a function that has a body to `program`, where it is the `index`th.
pub fn function<'a>(
    syntax: &syntax::Function<'a>,
    index: usize,
    symbols: &mut Symbols<'a>,
    program: &mut Program,
) -> Result<Uses> {
    let (start, body) = (program.code.len(), syntax.body.as_deref().unwrap_or_default());
    let mut scope = Scope::new(syntax, symbols, program)?;
    let mut code = Vec::new();
    for (position, statement) in body.iter().enumerate() {
        match statement {
            Statement::Open => scope.open(),
            Statement::Close { line, text } if position + 1 == body.len() => {
                let (operation, line, text) = (Operation::Return, *line, text.clone());
                code.push(Instruction {
                    guard: None,
                    operation,
                    class: Control,
                    rank: 0,
                    line,
                    text,
                });
            }
            Statement::Close { .. } => scope.close(),
            Statement::Variable(variable) => scope.declare(variable)?,
            Statement::Label { .. } => {}
            Statement::Instruction(syntax) => code.push(instruction(syntax, &mut scope)?),
        }
    }
    let (mut function, uses) = scope.finish();
    rank::assign(&mut code, start as Pc);
    function.body =
        if syntax.is_kernel { Body::Kernel(start as Pc) } else { Body::Code(start as Pc) };
    program.code.append(&mut code);
    program.functions[index] = function;
    Ok(uses)
}

fn instruction<'a>(
    syntax: &syntax::Instruction<'a>,
    scope: &mut Scope<'a, '_>,
) -> Result<Instruction> {
    let Ok(row) = OPCODES.binary_search_by_key(&syntax.opcode, |&(name, ..)| name) else {
        let message = format!("the simulator lacks the instruction `{}`", syntax.name());
        return Err(Error::at(syntax.line, message));
    };
    let (_, class, decode) = OPCODES[row];
    let mut decoder = Decoder::new(syntax, scope, class);
    let guard = match &syntax.guard {
        Some(guard) => Some(decoder.source_of(guard, Type::PREDICATE)?),
        None => None,
    };
    let operation = decode(&mut decoder)?;
    let (class, line, text) = (decoder.finish()?, syntax.line, syntax.text.clone());
    Ok(Instruction { guard, operation, class, rank: 0, line, text })
}
