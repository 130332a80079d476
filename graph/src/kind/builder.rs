//! Kinds that are made at run time, with a closure as their body.

use super::{Declaration, Input, Kind, Moment, Output, Role, Run};
use crate::error::not_found;
use crate::{Error, Geometry, PortType, Result, Value};
use std::borrow::Cow;
use std::sync::Arc;

/// A kind in the making, for when [`kind!`](crate::kind!) cannot serve: its ports are known only at run time, or its
/// body is a closure, such as one that calls into another language. See [`Kind::builder`].
///
/// Results are kept, so a body must give the same for the same arguments. Several may run at once, on any thread.
#[must_use]
pub struct KindBuilder(Declaration);

/// The values of the inputs that a [`KindBuilder`] declared, on one run of its body.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a> {
    inputs: &'a [Input],
    values: &'a [Value],
}

impl<'a> Arguments<'a> {
    /// The value of an input.
    pub fn value(self, name: &str) -> Result<&'a Value> {
        let found = self.iter().find(|(own, _)| *own == name).map(|(_, value)| value);
        found.ok_or_else(|| not_found("no input", name, self.inputs.iter().map(Input::name)))
    }

    /// The same, as a Rust type.
    pub fn get<T: PortType>(self, name: &str) -> Result<T> {
        self.value(name)?.to().ok_or_else(|| Error::mistyped(format_args!("`{name}` is no such {}", T::TYPE)))
    }

    /// Each by its name, in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.inputs.iter().map(Input::name).zip(self.values)
    }
}

type ValueClosure = dyn Fn(Arguments, &mut Moment) -> Result<Vec<Value>> + Send + Sync;
type GeometryClosure = dyn Fn(Arguments, &[Geometry], &mut Run) -> Result<Geometry> + Send + Sync;

/// A role holds a plain function, which for these kinds calls this.
#[derive(Clone)]
pub(super) enum Closure {
    Value(Arc<ValueClosure>),
    Geometry(Arc<GeometryClosure>),
}

impl std::fmt::Debug for Closure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Closure")
    }
}

impl Kind {
    /// Starts a kind of that name and description. Declare its ports, and then give it a role and a body.
    pub fn builder(name: impl Into<Cow<'static, str>>, description: impl Into<Cow<'static, str>>) -> KindBuilder {
        KindBuilder(Declaration {
            name: name.into(),
            description: description.into(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        })
    }
}

impl KindBuilder {
    /// Adds an input. Its role adds the standard ones after these.
    pub fn input(mut self, input: Input) -> Self {
        self.0.inputs.push(input);
        self
    }

    /// Adds an output, which only a value node can have.
    pub fn output(mut self, output: Output) -> Self {
        self.0.outputs.push(output);
        self
    }

    /// A value node, as with [`Compute`](super::Compute). `body` gives a value for each output, in order.
    pub fn value(
        self,
        body: impl Fn(Arguments, &mut Moment) -> Result<Vec<Value>> + Send + Sync + 'static,
    ) -> Result<Kind> {
        self.finish(Role::Value(call_for_value), Closure::Value(Arc::new(body)))
    }

    /// A placed object that makes geometry, as with [`Source`](super::Source).
    pub fn source(
        self,
        body: impl Fn(Arguments, &mut Run) -> Result<Geometry> + Send + Sync + 'static,
    ) -> Result<Kind> {
        let closure = Closure::Geometry(Arc::new(move |arguments, _, run| body(arguments, run)));
        self.finish(Role::Source(call_for_geometry), closure)
    }

    /// A modifier that works on each object beneath it, as with [`Modify`](super::Modify).
    pub fn modifier(
        self,
        body: impl Fn(Arguments, &Geometry, &mut Run) -> Result<Geometry> + Send + Sync + 'static,
    ) -> Result<Kind> {
        let closure = Closure::Geometry(Arc::new(move |arguments, operands, run| body(arguments, &operands[0], run)));
        self.finish(Role::Modifier(call_for_geometry), closure)
    }

    /// A modifier that reads several objects at once, as with [`Combine`](super::Combine).
    pub fn combiner(
        self,
        body: impl Fn(Arguments, &[Geometry], &mut Run) -> Result<Geometry> + Send + Sync + 'static,
    ) -> Result<Kind> {
        self.finish(Role::Combiner(call_for_geometry), Closure::Geometry(Arc::new(body)))
    }

    /// Checks what the compiler checks of a `kind!`.
    fn finish(self, role: Role, closure: Closure) -> Result<Kind> {
        let kind = Kind { closure: Some(closure), ..Kind::declared(self.0, role) };
        let ports = kind.inputs().map(Input::name).chain(kind.outputs().map(Output::name));
        for name in ports.chain([kind.name()]) {
            // A port is addressed as `node.port`.
            if name.is_empty() || name.contains(|c: char| c == '.' || c.is_control()) {
                let cause = format_args!("{name:?} is no name: a name is text on one line, without a dot");
                return Err(Error::refused(cause));
            }
        }
        kind.check_declaration().map_err(|error| error.at(kind.name()))?;
        Ok(kind)
    }
}

fn call_for_value(values: &[Value], moment: &mut Moment) -> Result<Value> {
    let node = moment.0.node();
    let kind = node.kind.clone();
    let types = Vec::from_iter(kind.own_output_ids().map(|port| node.output_type(port)));
    let Some(Closure::Value(body)) = &kind.closure else { return Err(no_closure()) };
    let given = body(Arguments { inputs: &kind.own_inputs, values }, moment)?;
    if given.len() != types.len() {
        return Err(Error::mistyped(format_args!("its body gave {} values for {} outputs", given.len(), types.len())));
    }
    let mut outputs = Vec::with_capacity(given.len());
    for ((value, wanted), output) in given.into_iter().zip(types).zip(&kind.own_outputs) {
        outputs.push(wanted.convert(value).map_err(|error| error.at(format_args!("its output `{}`", output.name())))?);
    }
    Ok(if outputs.len() == 1 { outputs.remove(0) } else { Value::List(outputs.into()) })
}

fn call_for_geometry(values: &[Value], operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
    let kind = run.kind;
    let Some(Closure::Geometry(body)) = &kind.closure else { return Err(no_closure()) };
    body(Arguments { inputs: &kind.own_inputs, values }, operands, run)
}

fn no_closure() -> Error {
    Error::refused("its kind has no body for its role")
}
