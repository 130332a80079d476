//! Kinds whose body is a Python function.

use crate::arrays::Array;
use crate::interrupt::Interrupter;
use crate::mesh::PyMesh;
use crate::raised;
use crate::values::{Given, Passed};
use glam::DVec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{
    Arguments, Domain, Error, Geometry, Host, Input, Kind, Limit, Mesh, Moment, Output, Result, Run, Type, Value,
};
use pyo3::prelude::*;
use std::sync::Arc;

/// How an input reaches the function.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    AsItIs,
    /// Geometry with its copies spelled out.
    Mesh,
    /// A value for each point.
    FloatField,
    VectorField,
}

/// An input or an output, as `_signature.py` has read it.
#[pyclass(frozen, module = "nestwire._native")]
pub struct Port {
    input: Input,
    form: Form,
}

fn type_named(name: &str, choices: &[String]) -> Result<(Type, Form)> {
    let plain = match name {
        "Mesh" => return Ok((Type::Geometry, Form::Mesh)),
        "FloatField" => return Ok((Type::Float, Form::FloatField)),
        "VectorField" => return Ok((Type::Vec3, Form::VectorField)),
        "Choice" => Type::choice_of(&Vec::from_iter(choices.iter().map(String::as_str)))?,
        _ => {
            use Type::{Bool, Color, Float, Geometry, Int, Matrix, Path, Text, Vec2, Vec3};
            let known = [Bool, Int, Float, Vec2, Vec3, Color, Matrix, Text, Geometry, Path];
            known.into_iter().find(|own| own.to_string() == name).ok_or_else(|| Error::mistyped(name))?
        }
    };
    Ok((plain, Form::AsItIs))
}

/// What `Port` is made from.
#[derive(FromPyObject)]
struct Declared {
    name: String,
    description: String,
    type_name: String,
    choices: Vec<String>,
    is_list: bool,
    default: Option<Given>,
    least: f64,
    most: f64,
}

impl Declared {
    fn port(self) -> Result<Port> {
        let Self { name, description, least, most, .. } = self;
        let (item, form) = type_named(&self.type_name, &self.choices)?;
        let wanted = if self.is_list { Type::list_of(item) } else { item };
        let default = self.default.map_or(Ok(wanted.zero()), |given| given.to_value(wanted, &Host::default()));
        let default = default.map_err(|error| error.at(format_args!("the default of `{name}`")))?;
        let mut input = match form {
            Form::FloatField => Input::new(name, description, FieldInput::all(default.to::<f64>().unwrap_or_default())),
            Form::VectorField => {
                Input::new(name, description, FieldInput::all(default.to::<DVec3>().unwrap_or_default()))
            }
            Form::AsItIs | Form::Mesh => Input::of_type(name, description, wanted, default)?,
        };
        if least.is_finite() || most.is_finite() {
            input = input.within(least, most);
        }
        Ok(Port { input, form })
    }
}

#[pymethods]
impl Port {
    #[new]
    fn new(declared: Declared) -> PyResult<Self> {
        declared.port().map_err(raised)
    }
}

/// All that makes a kind. Each scene gets a kind of its own from it, so that its functions can be interrupted alone.
#[pyclass(frozen, module = "nestwire._native")]
pub struct Definition(Arc<Parts>);

#[derive(FromPyObject)]
struct Parts {
    name: String,
    description: String,
    role: String,
    /// For a modifier: whether it takes geometry with its copies, and not as one mesh.
    keeps_copies: bool,
    inputs: Vec<Py<Port>>,
    outputs: Vec<Py<Port>>,
    /// It takes a list of arguments, and gives its results and its warnings. It raises with a message for the node.
    body: Py<PyAny>,
}

#[pymethods]
impl Definition {
    #[new]
    fn new(parts: Parts) -> Self {
        Self(Arc::new(parts))
    }
}

impl Definition {
    pub fn kind(&self, interrupter: &Arc<Interrupter>) -> Result<Kind> {
        let parts = &self.0;
        let mut builder = Kind::builder(parts.name.clone(), parts.description.clone());
        for port in &parts.inputs {
            builder = builder.input(port.get().input.clone());
        }
        let body = Body { parts: parts.clone(), interrupter: interrupter.clone() };
        match &*parts.role {
            "source" => builder.source(move |arguments, run| body.geometry(arguments, None, run)),
            // What the function does with positions is not known, so an export may not move a skin past it.
            "modifier" => builder
                .modifier(move |arguments, operand, run| body.geometry(arguments, Some(operand), run))
                .map(Kind::pose_dependent),
            _ => {
                for Port { input, .. } in parts.outputs.iter().map(Py::get) {
                    let output =
                        Output::of_type(input.name().to_owned(), input.description().to_owned(), input.value_type());
                    builder = builder.output(output);
                }
                builder.value(move |arguments, moment| body.values(arguments, moment))
            }
        }
    }
}

struct Body {
    parts: Arc<Parts>,
    interrupter: Arc<Interrupter>,
}

impl Body {
    fn values(&self, arguments: Arguments, moment: &mut Moment) -> Result<Vec<Value>> {
        let host = moment.host().clone();
        let realize = |geometry: &Geometry| geometry.realize(host.limits().get(Limit::Elements));
        let passed = self.forms(arguments).map(|(form, value)| passed(value, form, &host, &realize));
        let (results, warnings) = self.call(passed.collect::<Result<_>>()?)?;
        for warning in warnings {
            moment.warn(warning);
        }
        let read = |(given, port): (&Given, &Py<Port>)| {
            let output = &port.get().input;
            let value = given.to_value(output.value_type(), &host);
            value.map_err(|error| error.at(format_args!("its output `{}`", output.name())))
        };
        results.iter().zip(&self.parts.outputs).map(read).collect()
    }

    fn geometry(&self, arguments: Arguments, operand: Option<&Geometry>, run: &mut Run) -> Result<Geometry> {
        let mut all = Vec::new();
        let mut mesh = Mesh::default();
        match operand {
            Some(operand) if self.parts.keeps_copies => all.push(Passed::of(&operand.clone().into(), run.host())?),
            Some(operand) => {
                mesh = run.realize(operand)?;
                all.push(Passed::Mesh(PyMesh(mesh.clone())));
            }
            None => {}
        }
        for (form, value) in self.forms(arguments) {
            all.push(match form {
                Form::FloatField | Form::VectorField => on_points(value, form, &mesh, run)?,
                _ => passed(value, form, run.host(), &|geometry| run.realize(geometry))?,
            });
        }
        let (results, warnings) = self.call(all)?;
        for warning in warnings {
            run.warn(warning);
        }
        let [Given::Geometry(result)] = &results[..] else { return Err(Error::mistyped("it gave no geometry")) };
        let result = result.get().0.clone();
        run.check_stage(
            result.distinct_meshes().map(|own| (own.positions().len() + own.faces().len()) as u64).sum(),
            0,
        )?;
        Ok(result)
    }

    fn forms<'a>(&'a self, arguments: Arguments<'a>) -> impl Iterator<Item = (Form, &'a Value)> {
        self.parts.inputs.iter().map(|port| port.get().form).zip(arguments.iter().map(|(_, value)| value))
    }

    fn call(&self, arguments: Vec<Passed>) -> Result<(Vec<Given>, Vec<String>)> {
        let called = Python::try_attach(|py| {
            let results = self.interrupter.call(py, || self.parts.body.bind(py).call1((arguments,))?.extract());
            results.map_err(|error| Error::refused(error.value(py)))
        });
        called.unwrap_or_else(|| Err(Error::refused("Python is shutting down")))
    }
}

fn passed(value: &Value, form: Form, host: &Host, realize: &dyn Fn(&Geometry) -> Result<Mesh>) -> Result<Passed> {
    match (form, value) {
        (Form::Mesh, Value::Geometry(geometry)) => Ok(Passed::Mesh(PyMesh(realize(geometry)?))),
        (Form::Mesh, Value::List(items)) => {
            items.iter().map(|item| passed(item, form, host, realize)).collect::<Result<_>>().map(Passed::List)
        }
        _ => Passed::of(value, host),
    }
}

fn on_points(value: &Value, form: Form, mesh: &Mesh, run: &Run) -> Result<Passed> {
    let points = run.elements(mesh, Domain::Point);
    let array = if form == Form::FloatField {
        value.to::<FieldInput<f64>>().map(|field| Array::of(field.on(&points), &[]))
    } else {
        value.to::<FieldInput<DVec3>>().map(|field| Array::of(bytemuck::cast_vec::<_, f32>(field.on(&points)), &[3]))
    };
    array.map(Passed::Array).ok_or_else(|| Error::mistyped("an input is no such field"))
}
