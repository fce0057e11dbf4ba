//! The arguments of `#[kernel]`.

use passmode_protocol::names::BOUNDS_PREFIX;
use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

use crate::{Error, code, flatten, group, is_punct, is_word};

/// No GPU has larger blocks, or more of them on one multiprocessor.
const MOST_THREADS: u32 = 1024;
const MOST_BLOCKS: u32 = 32;

/// Constant expressions, which only the compiler can evaluate.
pub struct Bounds {
    max_threads: TokenStream,
    min_blocks: Option<TokenStream>,
}

impl Bounds {
    pub fn parse(arguments: TokenStream) -> Result<Option<Bounds>, Error> {
        let tokens: Vec<_> = arguments.into_iter().collect();
        let (mut max_threads, mut min_blocks, mut rest) = (None, None, &tokens[..]);
        while let Some(key) = rest.first() {
            let usage = "`#[kernel]` takes `max_threads = N`, and optionally `min_blocks = N`";
            let (argument, after) = rest.split_at(argument_length(rest));
            let (slot, value) = match argument {
                [_, equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                    match key {
                        _ if is_word(key, "max_threads") => (&mut max_threads, value),
                        _ if is_word(key, "min_blocks") => (&mut min_blocks, value),
                        _ => return Err(Error(key.span(), usage)),
                    }
                }
                _ => return Err(Error(key.span(), usage)),
            };
            if slot.replace(value.iter().cloned().collect()).is_some() {
                return Err(Error(key.span(), "this bound is given twice"));
            }
            rest = after.get(1..).unwrap_or_default();
        }
        match (max_threads, min_blocks) {
            (Some(max_threads), min_blocks) => Ok(Some(Bounds { max_threads, min_blocks })),
            (None, Some(_)) => Err(Error(Span::call_site(), "`min_blocks` needs `max_threads`")),
            (None, None) => Ok(None),
        }
    }

    /// Puts the static that tells the compiler into the function's body, since an `impl` can have
    /// none beside it.
    pub fn record_in(self, function: TokenStream, name: &str) -> TokenStream {
        let symbol = Literal::string(&format!("{BOUNDS_PREFIX}{name}"));
        let threads = checked("max_threads", self.max_threads, MOST_THREADS);
        let blocks = self.min_blocks.map_or(code("0"), |it| checked("min_blocks", it, MOST_BLOCKS));
        let record = TokenStream::from_iter([
            code(&format!("#[unsafe(export_name = {symbol})] #[allow(trivial_numeric_casts)]")),
            code("static __PASSMODE_BOUNDS: [u32; 2] ="),
            group(Delimiter::Bracket, TokenStream::from_iter([threads, code(","), blocks])),
            code(";"),
        ]);
        let mut tokens = flatten(function);
        if let Some(TokenTree::Group(body)) = tokens.last_mut() {
            let mut statements: Vec<_> = body.stream().into_iter().collect();
            let is_inner_attribute =
                |it: &&[TokenTree; 3]| is_punct(&it[0], '#') && is_punct(&it[1], '!');
            let start = 3 * statements.as_chunks().0.iter().take_while(is_inner_attribute).count();
            statements.splice(start..start, record);
            let span = body.span();
            *body = Group::new(body.delimiter(), statements.into_iter().collect());
            body.set_span(span);
        }
        tokens.into_iter().collect()
    }
}

/// Generic arguments have commas too, so only one before `name =` or the end closes an argument.
fn argument_length(tokens: &[TokenTree]) -> usize {
    let ends_at = |index: &usize| match &tokens[*index..] {
        [comma] => is_punct(comma, ','),
        [comma, _, equals, ..] => is_punct(comma, ',') && is_punct(equals, '='),
        _ => false,
    };
    (0..tokens.len()).find(ends_at).unwrap_or(tokens.len())
}

/// An expression for `value`, of any integer type, as a `u32`. It fails outside 1 to `most`.
fn checked(name: &str, value: TokenStream, most: u32) -> TokenStream {
    let arms = format!(
        r#"bound @ 1..={most} => bound as u32,
           _ => ::core::panic!("`{name}` must be from 1 to {most}"),"#
    );
    let check = [code("; match __bound as i128"), group(Delimiter::Brace, code(&arms))];
    group(Delimiter::Brace, [code("let __bound ="), value].into_iter().chain(check).collect())
}
