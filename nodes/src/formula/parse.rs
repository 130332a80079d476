//! From the text of a formula to its steps in postfix order, by precedence climbing.
//!
//! Guarantee: each call in the result finds its arguments on the stack, and one value is left at the end. Any other
//! text, however deeply it nests, gives an error with its column.

use super::functions::{AXES, INFIX, NAMED, POWER, PREFIX};
use super::names::{LETTERS, OF_ELEMENTS, OF_TIME, leading_attribute, leading_word};
use super::{Formula, Step, Variable};
use nestwire_graph::{Error, Result, not_found};
use std::fmt::Display;

/// Brackets are the one thing here that recurses.
const DEEPEST: usize = 64;

/// The variables that a formula may read.
#[derive(Default)]
pub struct Scope<'a> {
    /// Whether it has the letters, which are the first inputs, and the time.
    pub has_node: bool,
    /// The inputs after the letters. With these come the elements.
    pub named: Option<Vec<&'a str>>,
}

impl Scope<'_> {
    fn built_in(&self) -> Vec<(&'static str, Variable)> {
        let mut variables = Vec::new();
        if self.has_node {
            variables.extend(LETTERS.into_iter().zip((0..).map(Variable::Input)).chain(OF_TIME));
        }
        if self.named.is_some() {
            variables.extend(OF_ELEMENTS);
        }
        variables
    }

    fn find(&self, name: &str) -> Option<Variable> {
        let named = || self.named.as_ref()?.iter().position(|own| *own == name);
        match self.built_in().into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            Some((_, variable)) => Some(variable),
            None => named().map(|index| Variable::Input(LETTERS.len() + index)),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    scope: &'a Scope<'a>,
    steps: Vec<Step>,
}

impl Formula {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self> {
        let mut parser = Parser { text, rest: text.trim_start(), scope, steps: Vec::new() };
        parser.operation(0, 0)?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self { steps: parser.steps })
    }
}

impl<'a> Parser<'a> {
    fn error_at(&self, rest: &str, cause: impl Display) -> Error {
        let column = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        Error::refused(format_args!("column {column}: {cause}"))
    }

    fn expected(&self, what: &str) -> Error {
        let found = self.rest.chars().next().map_or("the end".into(), |next| format!("`{next}`"));
        self.error_at(self.rest, format_args!("expected {what}, found {found}"))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_next = self.rest.starts_with(symbol);
        if is_next {
            self.take(symbol.len());
        }
        is_next
    }

    fn require(&mut self, symbol: &str) -> Result<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// An operand, and the operators after it that bind at least as tightly as `weakest`.
    fn operation(&mut self, weakest: u8, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            return Err(self.error_at(self.rest, format_args!("it nests more than {DEEPEST} deep")));
        }
        if let Some(sign) = PREFIX.iter().find(|sign| self.accept(sign.name)) {
            self.operation(POWER, depth + 1)?;
            self.steps.push(Step::Call(sign));
        } else {
            self.operand(depth)?;
        }
        while let Some((binding, operator)) = INFIX.iter().find(|(_, operator)| self.rest.starts_with(operator.name))
            && *binding >= weakest
        {
            self.take(operator.name.len());
            self.operation((binding + 1).min(POWER), depth + 1)?;
            self.steps.push(Step::Call(operator));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<()> {
        match self.rest.chars().next() {
            Some('(') => {
                self.take(1);
                self.operation(0, depth + 1)?;
                self.require(")")?;
            }
            Some('0'..='9' | '.') => self.number()?,
            Some('@') if self.scope.named.is_some() => self.attribute()?,
            Some(letter) if letter.is_alphabetic() => self.name(depth)?,
            _ => return Err(self.expected("a number, a name or `(`")),
        }
        while let Some(axis) = AXES.iter().find(|axis| self.accept(axis.name)) {
            self.steps.push(Step::Call(axis));
        }
        Ok(())
    }

    fn number(&mut self) -> Result<()> {
        let start = self.rest;
        let bytes = self.rest.as_bytes();
        let continues = |at: &usize| match bytes[*at] {
            b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            other => other.is_ascii_digit() || b".eE".contains(&other),
        };
        let word = self.take((0..bytes.len()).take_while(continues).count());
        let number = word.parse().map_err(|_| self.error_at(start, format_args!("`{word}` is not a number")))?;
        self.steps.push(Step::Number(number));
        Ok(())
    }

    fn attribute(&mut self) -> Result<()> {
        let (name, length) = leading_attribute(&self.rest[1..]);
        if name.is_empty() {
            return Err(self.error_at(self.rest, "expected the name of an attribute after `@`"));
        }
        self.take(1 + length);
        self.steps.push(Step::Read(Variable::Attribute(name.into())));
        Ok(())
    }

    fn name(&mut self, depth: usize) -> Result<()> {
        let start = self.rest;
        let name = self.take(leading_word(start).len());
        let function = NAMED.iter().find(|function| function.name.eq_ignore_ascii_case(name));
        let is_called = self.rest.starts_with('(');
        match (self.scope.find(name), function) {
            (Some(variable), _) if !(is_called && function.is_some()) => self.steps.push(Step::Read(variable)),
            (_, Some(function)) => {
                let given = self.arguments(depth)?;
                if given != function.arity {
                    let cause = format_args!("`{name}` takes {} values, not {given}", function.arity);
                    return Err(self.error_at(start, cause));
                }
                self.steps.push(Step::Call(function));
            }
            _ if name.eq_ignore_ascii_case("pi") => self.steps.push(Step::Number(std::f64::consts::PI)),
            // Any other name would have become an input.
            _ if self.scope.named.is_some() && !is_called => {
                let cause = format_args!("`{name}` is another port of this node, and cannot name an input");
                return Err(self.error_at(start, cause));
            }
            _ => {
                let variables = self.scope.built_in().into_iter().map(|(name, _)| name);
                let known = NAMED.iter().map(|function| function.name).chain(variables);
                return Err(self.error_at(start, not_found("nothing is named", name, known)));
            }
        }
        Ok(())
    }

    fn arguments(&mut self, depth: usize) -> Result<usize> {
        self.require("(")?;
        let mut count = 0;
        while count == 0 || self.accept(",") {
            self.operation(0, depth + 1)?;
            count += 1;
        }
        self.require(")")?;
        Ok(count)
    }
}
