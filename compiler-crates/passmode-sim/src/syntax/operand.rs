//! Operands and constant expressions.

use super::lexer::Token;
use super::parser::Parser;
use super::{Constant, Operand};
use crate::Result;
use crate::launch::WARP_SIZE;

impl<'a> Parser<'a> {
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat_sign('[')? {
            let address = self.constant(0)?;
            self.expect_sign(']')?;
            Ok(Operand::Address(address))
        } else if self.eat_sign('{')? {
            Ok(Operand::Vector(self.until('}', Parser::scalar_operand)?))
        } else {
            self.scalar_operand()
        }
    }

    /// In a call, parentheses hold a list and not an expression.
    pub(super) fn call_operand(&mut self) -> Result<Operand<'a>> {
        if self.eat_sign('(')? {
            return Ok(Operand::List(self.until(')', Parser::scalar_operand)?));
        }
        Ok(Operand::name(self.name()?))
    }

    pub(super) fn scalar_operand(&mut self) -> Result<Operand<'a>> {
        if self.eat_sign('!')? {
            return Ok(Operand::Not(self.name()?));
        }
        let operand = Operand::Constant(self.constant(0)?);
        match (operand.as_name(), self.token) {
            (Some(name), Token::Dotted(component)) => {
                self.advance()?;
                Ok(Operand::Component(name, component))
            }
            (Some(name), Token::Sign('|')) => {
                self.advance()?;
                Ok(Operand::Pair(name, self.name()?))
            }
            _ => Ok(operand),
        }
    }

    /// A sum of products. At most one term is a name.
    pub(super) fn constant(&mut self, depth: usize) -> Result<Constant<'a>> {
        let mut sum = self.product(depth)?;
        while let Token::Sign(sign @ ('+' | '-')) = self.token {
            self.advance()?;
            match (&mut sum, self.product(depth)?) {
                (
                    Constant::Integer(total) | Constant::Name { offset: total, byte: None, .. },
                    Constant::Integer(term),
                ) => {
                    *total =
                        total.wrapping_add(if sign == '+' { term } else { term.wrapping_neg() })
                }
                _ => return self.error("only an integer can be added, to an integer or a name"),
            }
        }
        Ok(sum)
    }

    fn product(&mut self, depth: usize) -> Result<Constant<'a>> {
        let mut product = self.factor(depth)?;
        while self.eat_sign('*')? {
            product = match (product, self.factor(depth)?) {
                (Constant::Integer(a), Constant::Integer(b)) => {
                    Constant::Integer(a.wrapping_mul(b))
                }
                _ => return self.error("only integers can be multiplied"),
            };
        }
        Ok(product)
    }

    fn factor(&mut self, depth: usize) -> Result<Constant<'a>> {
        self.require_depth(depth)?;
        let first = self.token;
        if matches!(first, Token::Dotted(_) | Token::Text | Token::End)
            || matches!(first, Token::Sign(sign) if !"-~(".contains(sign))
        {
            return self.expected("an operand");
        }
        self.advance()?;
        let constant = match first {
            Token::Integer(mask) if self.eat_sign('(')? => return self.byte_of(mask, depth),
            Token::Integer(number) => Constant::Integer(number),
            Token::Single(bits) => Constant::Single(bits),
            Token::Double(number) => Constant::Double(number),
            Token::Name("WARP_SZ") => Constant::Integer(WARP_SIZE as u64),
            Token::Name("generic") if self.eat_sign('(')? => {
                let name = self.name()?;
                self.expect_sign(')')?;
                Constant::Name { name, offset: 0, generic: true, byte: None }
            }
            Token::Name(name) => Constant::name(name),
            Token::Sign('(') => {
                let inner = self.constant(depth + 1)?;
                self.expect_sign(')')?;
                inner
            }
            _ => match (first, self.factor(depth + 1)?) {
                (Token::Sign('~'), Constant::Integer(number)) => Constant::Integer(!number),
                (Token::Sign('-'), Constant::Integer(n)) => Constant::Integer(n.wrapping_neg()),
                (Token::Sign('-'), Constant::Single(bits)) => Constant::Single(bits ^ 1 << 31),
                (Token::Sign('-'), Constant::Double(number)) => Constant::Double(-number),
                _ => return self.error(format!("{first} does not apply to this operand")),
            },
        };
        Ok(constant)
    }

    /// The rest of `0xff00(…)`.
    fn byte_of(&mut self, mask: u64, depth: usize) -> Result<Constant<'a>> {
        let Some(position) = (0..8).find(|position| mask == 0xff << (8 * position)) else {
            return self.error(format!("the mask {mask:#x} does not select one byte"));
        };
        let constant = match self.constant(depth + 1)? {
            Constant::Integer(number) => Constant::Integer((number & mask) >> (8 * position)),
            Constant::Name { name, offset, generic, byte: None } => {
                Constant::Name { name, offset, generic, byte: Some(position) }
            }
            _ => return self.error("a mask applies to an integer or an address"),
        };
        self.expect_sign(')')?;
        Ok(constant)
    }
}
