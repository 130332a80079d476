//! From the text of a formula to its steps in postfix order, by precedence climbing.
//!
//! Guarantee: each call in the result finds its arguments on the stack, and one value is left at the end. Any other
//! text, however deeply it nests, gives an error with its column.

use super::functions::{AXES, Function, Gives, INFIX, NAMED, POWER, PREFIX};
use super::{Formula, Step, Variable};
use nestwire_graph::{Error, Result, not_found};
use std::fmt::Display;

/// Brackets are the one thing here that recurses.
const DEEPEST: usize = 64;

const VARIABLES: [(&str, Variable); 8] = [
    ("a", Variable::A),
    ("b", Variable::B),
    ("c", Variable::C),
    ("d", Variable::D),
    ("u", Variable::U),
    ("v", Variable::V),
    ("t", Variable::Seconds),
    ("frame", Variable::Frame),
];

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    steps: Vec<Step>,
    /// Whether each value on the stack will be a vector.
    vectors: Vec<bool>,
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { text, rest: text.trim_start(), steps: Vec::new(), vectors: Vec::new() };
        parser.operation(0, 0)?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self { steps: parser.steps, gives_vector: parser.vectors == [true] })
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

    fn constant(&mut self, number: f64) {
        self.vectors.push(false);
        self.steps.push(Step::Number(number));
    }

    fn read(&mut self, variable: Variable) {
        self.vectors.push(matches!(variable, Variable::U | Variable::V));
        self.steps.push(Step::Read(variable));
    }

    fn call(&mut self, function: &'static Function) {
        let takes_vector = self.vectors.split_off(self.vectors.len() - function.arity).contains(&true);
        self.vectors.push(function.gives == Gives::Vector || function.gives == Gives::Alike && takes_vector);
        self.steps.push(Step::Call { function, takes_vector });
    }

    /// An operand, and the operators after it that bind at least as tightly as `weakest`.
    fn operation(&mut self, weakest: u8, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            return Err(self.error_at(self.rest, format_args!("it nests more than {DEEPEST} deep")));
        }
        if let Some(sign) = PREFIX.iter().find(|sign| self.accept(sign.name)) {
            self.operation(POWER, depth + 1)?;
            self.call(sign);
        } else {
            self.operand(depth)?;
        }
        while let Some((binding, operator)) = INFIX.iter().find(|(_, operator)| self.rest.starts_with(operator.name))
            && *binding >= weakest
        {
            self.take(operator.name.len());
            self.operation((binding + 1).min(POWER), depth + 1)?;
            self.call(operator);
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
            Some(letter) if letter.is_alphabetic() => self.name(depth)?,
            _ => return Err(self.expected("a number, a name or `(`")),
        }
        while let Some(axis) = AXES.iter().find(|axis| self.accept(axis.name)) {
            self.call(axis);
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
        self.constant(number);
        Ok(())
    }

    fn name(&mut self, depth: usize) -> Result<()> {
        let start = self.rest;
        let name = self.take(start.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(start.len()));
        if let Some((_, variable)) = VARIABLES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            self.read(*variable);
        } else if name.eq_ignore_ascii_case("pi") {
            self.constant(std::f64::consts::PI);
        } else if let Some(function) = NAMED.iter().find(|function| function.name.eq_ignore_ascii_case(name)) {
            let given = self.arguments(depth)?;
            if given != function.arity {
                return Err(self.error_at(start, format_args!("`{name}` takes {} values, not {given}", function.arity)));
            }
            self.call(function);
        } else {
            let known = NAMED.iter().map(|function| function.name).chain(VARIABLES.map(|(name, _)| name));
            return Err(self.error_at(start, not_found("nothing is named", name, known)));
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
