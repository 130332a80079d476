//! A layer that is to be written, in either form: a tree of prims with typed properties.

use super::timeline::Timeline;
use crate::usd::crate_file::code;
use glam::{DAffine3, DMat4, Vec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The numbers or words of a value, one after another. Halves are kept as floats, and a quaternion has W last.
#[derive(Clone, PartialEq)]
pub enum Data {
    Bools(Arc<[bool]>),
    Ints(Arc<[i32]>),
    Longs(Arc<[i64]>),
    Floats(Arc<[f32]>),
    Doubles(Arc<[f64]>),
    Words(Arc<[String]>),
}

#[derive(Clone, PartialEq)]
pub struct Value {
    /// As a text layer spells it, such as `point3f[]`.
    pub type_name: &'static str,
    pub data: Data,
}

impl Value {
    pub fn bool(flag: bool) -> Self {
        Self { type_name: "bool", data: Data::Bools([flag].into()) }
    }

    pub fn ints(type_name: &'static str, ints: impl IntoIterator<Item = i32>) -> Self {
        Self { type_name, data: Data::Ints(ints.into_iter().collect()) }
    }

    pub fn indices(indices: impl IntoIterator<Item = u32>) -> Self {
        Self::ints("int[]", indices.into_iter().map(u32::cast_signed))
    }

    pub fn floats(type_name: &'static str, numbers: impl Into<Arc<[f32]>>) -> Self {
        Self { type_name, data: Data::Floats(numbers.into()) }
    }

    /// In single precision.
    pub fn reals<const N: usize>(type_name: &'static str, numbers: [f64; N]) -> Self {
        Self::floats(type_name, numbers.map(|number| number as f32))
    }

    pub fn float(number: f64) -> Self {
        Self::reals("float", [number])
    }

    pub fn double(number: f64) -> Self {
        Self { type_name: "double", data: Data::Doubles([number].into()) }
    }

    pub fn vectors(type_name: &'static str, vectors: &[Vec3]) -> Self {
        Self::floats(type_name, bytemuck::cast_slice(vectors))
    }

    pub fn matrices(type_name: &'static str, matrices: &[DAffine3]) -> Self {
        let numbers = matrices.iter().flat_map(|matrix| DMat4::from(*matrix).to_cols_array());
        Self { type_name, data: Data::Doubles(numbers.collect()) }
    }

    pub fn words(type_name: &'static str, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { type_name, data: Data::Words(words.into_iter().map(Into::into).collect()) }
    }

    pub fn token(word: &str) -> Self {
        Self::words("token", [word])
    }

    pub fn string(text: &str) -> Self {
        Self::words("string", [text])
    }

    pub fn is_array(&self) -> bool {
        self.type_name.ends_with("[]")
    }

    /// The code of its type in a binary layer, and the numbers in each element.
    pub fn code_and_width(&self) -> (u8, usize) {
        match self.type_name.trim_end_matches("[]") {
            "bool" => (code::BOOL, 1),
            "int" => (code::INT, 1),
            "int64" => (code::INT64, 1),
            "float" => (code::FLOAT, 1),
            "double" => (code::DOUBLE, 1),
            "string" => (code::STRING, 1),
            "asset" => (code::ASSET, 1),
            "float2" | "texCoord2f" => (code::VEC2F, 2),
            "float3" | "color3f" | "normal3f" | "point3f" | "vector3f" => (code::VEC3F, 3),
            "half3" => (code::VEC3H, 3),
            "float4" => (code::VEC4F, 4),
            "quath" => (code::QUATH, 4),
            "quatf" => (code::QUATF, 4),
            "matrix4d" => (code::MATRIX4D, 16),
            _ => (code::TOKEN, 1),
        }
    }
}

pub enum Content {
    /// An output of a shader.
    Nothing,
    Default(Value),
    Samples(Vec<(i32, Value)>),
    /// To a property of another prim.
    Connection(usize, &'static str),
    /// Those of a relationship.
    Targets(Vec<usize>),
}

pub struct Property {
    pub name: String,
    pub type_name: &'static str,
    pub is_uniform: bool,
    pub metadata: Vec<(&'static str, Value)>,
    pub content: Content,
}

impl Property {
    pub fn with(&mut self, field: &'static str, value: Value) -> &mut Self {
        self.metadata.push((field, value));
        self
    }

    pub fn interpolated(&mut self, interpolation: &str) -> &mut Self {
        self.with("interpolation", Value::token(interpolation))
    }
}

#[derive(Default)]
pub struct Prim {
    pub name: String,
    pub type_name: &'static str,
    /// Whether it is there only to be referenced.
    pub is_class: bool,
    pub metadata: Vec<(&'static str, Value)>,
    pub schemas: Vec<&'static str>,
    pub reference: Option<usize>,
    pub properties: Vec<Property>,
    pub parent: usize,
    pub children: Vec<usize>,
}

impl Prim {
    pub fn add(&mut self, name: &str, type_name: &'static str, content: Content) -> &mut Property {
        self.properties.push_mut(Property {
            name: name.into(),
            type_name,
            is_uniform: false,
            metadata: Vec::new(),
            content,
        })
    }

    pub fn set(&mut self, name: &str, value: Value) -> &mut Property {
        self.add(name, value.type_name, Content::Default(value))
    }

    pub fn set_uniform(&mut self, name: &str, value: Value) -> &mut Property {
        let property = self.set(name, value);
        property.is_uniform = true;
        property
    }

    /// As a default if it never changes.
    pub fn animate(&mut self, name: &str, values: &Timeline<Value>) -> &mut Property {
        match values.runs() {
            [(_, value)] => self.set(name, value.clone()),
            _ => self.sample(name, values),
        }
    }

    /// As time samples. Floats are blended between those, so one that holds is there again before it changes.
    pub fn sample(&mut self, name: &str, values: &Timeline<Value>) -> &mut Property {
        let mut samples: Vec<(i32, Value)> = Vec::new();
        for (frame, value) in values.runs() {
            if let Some((since, held)) = samples.last()
                && *since < frame - 1
                && matches!(held.data, Data::Floats(_) | Data::Doubles(_))
            {
                samples.push((frame - 1, held.clone()));
            }
            samples.push((*frame, value.clone()));
        }
        self.add(name, values.last().map_or("", |value| value.type_name), Content::Samples(samples))
    }

    pub fn relate(&mut self, name: &str, targets: Vec<usize>) {
        self.add(name, "", Content::Targets(targets));
    }

    pub fn place(&mut self, matrices: &Timeline<DAffine3>) {
        if matrices.states().any(|matrix| *matrix != DAffine3::IDENTITY) {
            self.animate("xformOp:transform", &matrices.map(|matrix| Value::matrices("matrix4d", &[*matrix])));
            self.set_uniform("xformOpOrder", Value::words("token[]", ["xformOp:transform"]));
        }
    }

    pub fn show(&mut self, is_shown: &Timeline<bool>) {
        if is_shown.states().any(|is_shown| !is_shown) {
            self.animate(
                "visibility",
                &is_shown.map(|is_shown| Value::token(if *is_shown { "inherited" } else { "invisible" })),
            );
        }
    }
}

/// A name that every version of USD takes.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|letter: char| !letter.is_ascii_digit()) { plain } else { format!("_{plain}") }
}

pub struct Layer {
    /// The first stands for the layer itself, and has its metadata.
    pub prims: Vec<Prim>,
    /// For each name among the children of a prim, how often it has been wanted.
    names: FxHashMap<(usize, String), usize>,
}

impl Layer {
    pub const ROOT: usize = 0;

    pub fn new() -> Self {
        Self { prims: vec![Prim::default()], names: FxHashMap::default() }
    }

    /// A name that cannot be the prim's own is kept as its display name.
    pub fn add(&mut self, parent: usize, type_name: &'static str, wanted: &str) -> usize {
        let stem = identifier(wanted);
        let mut name = stem.clone();
        while self.names.contains_key(&(parent, name.clone())) {
            let count = self.names.entry((parent, stem.clone())).or_default();
            *count += 1;
            name = format!("{stem}_{count}");
        }
        self.names.insert((parent, name.clone()), 1);
        let metadata = if name == wanted { Vec::new() } else { vec![("displayName", Value::string(wanted))] };
        self.prims.push(Prim { name, type_name, metadata, parent, ..Prim::default() });
        let index = self.prims.len() - 1;
        self.prims[parent].children.push(index);
        index
    }

    /// Gives some children of a prim to one that has none.
    pub fn hand_over(&mut self, children: &[usize], from: usize, to: usize) {
        self.prims[from].children.retain(|child| children.binary_search(child).is_err());
        self.prims[to].children = children.into();
        for &child in children {
            self.prims[child].parent = to;
        }
    }

    pub fn path(&self, prim: usize) -> String {
        let upward = std::iter::successors(Some(prim), |&own| Some(self.prims[own].parent));
        let names = Vec::from_iter(upward.take_while(|&own| own != Self::ROOT).map(|own| &*self.prims[own].name));
        names.into_iter().rev().flat_map(|name| ["/", name]).collect()
    }

    /// Each prim before those that it holds, with how many hold it.
    pub fn depth_first(&self) -> Vec<(usize, usize)> {
        let mut order = Vec::new();
        let mut waiting = vec![(Self::ROOT, 0)];
        while let Some((prim, depth)) = waiting.pop() {
            order.push((prim, depth));
            waiting.extend(self.prims[prim].children.iter().rev().map(|&child| (child, depth + 1)));
        }
        order
    }
}
