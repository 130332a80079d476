//! Values as plain data: the one notation behind the protocol, the scene file and the command line.

use super::types::field;
use super::{Color, Image, Material, Record, Texture, Type, Value, inline_mesh};
use crate::{Error, Geometry, Host, Limit, Mesh, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, DMat4, DVec4};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How the values that are too large for one line are written.
pub trait WriteBulk {
    /// The plain form of geometry.
    fn geometry(&mut self, geometry: &Geometry) -> Result<Json>;
    /// The plain form of an image.
    fn image(&mut self, image: &Image) -> Result<Json>;
    /// The plain form of a linked file's path.
    fn path(&self, path: &Path) -> Json {
        path.to_string_lossy().into()
    }
}

/// How text that stands for a large value is read.
pub trait ReadBulk {
    /// The geometry of that name.
    fn geometry(&mut self, name: &str) -> Result<Geometry>;
    /// The image of that name.
    fn image(&mut self, name: &str) -> Result<Image>;
    /// The path that is written so.
    fn path(&self, written: &str) -> PathBuf {
        written.into()
    }
    /// What a mesh that is spelled out here stands for today.
    fn migrated(&self, mesh: Mesh) -> Result<Mesh> {
        Ok(mesh)
    }
}

/// Spells geometry out, and takes an image's name as a path in the files of that host.
pub struct Hosted<'a>(pub &'a Host);

/// [`Hosted`], with all attributes and links of a mesh.
pub struct InFull<'a>(pub &'a Host);

/// [`Hosted`] with the default host, for values that belong to no scene.
pub struct Inline;

impl WriteBulk for Inline {
    fn geometry(&mut self, geometry: &Geometry) -> Result<Json> {
        WriteBulk::geometry(&mut Hosted(&Host::default()), geometry)
    }

    fn image(&mut self, image: &Image) -> Result<Json> {
        WriteBulk::image(&mut Hosted(&Host::default()), image)
    }
}

impl WriteBulk for Hosted<'_> {
    fn geometry(&mut self, geometry: &Geometry) -> Result<Json> {
        Ok(inline_mesh::write(&geometry.realize(self.0.limits().get(Limit::Elements))?))
    }

    fn image(&mut self, image: &Image) -> Result<Json> {
        Ok(match image.link() {
            Some(path) => path.to_string_lossy().into(),
            None => json!({ "base64": BASE64_STANDARD.encode(image.bytes()) }),
        })
    }
}

impl WriteBulk for InFull<'_> {
    fn geometry(&mut self, geometry: &Geometry) -> Result<Json> {
        inline_mesh::write_in_full(&geometry.realize(self.0.limits().get(Limit::Elements))?)
    }

    fn image(&mut self, image: &Image) -> Result<Json> {
        WriteBulk::image(&mut Hosted(self.0), image)
    }
}

impl ReadBulk for Inline {
    fn geometry(&mut self, name: &str) -> Result<Geometry> {
        Err(mismatch(Type::Geometry, &name.into()))
    }

    fn image(&mut self, name: &str) -> Result<Image> {
        Ok(Image::linked(name))
    }
}

impl ReadBulk for Hosted<'_> {
    fn geometry(&mut self, name: &str) -> Result<Geometry> {
        Err(mismatch(Type::Geometry, &name.into()))
    }

    fn image(&mut self, name: &str) -> Result<Image> {
        Ok(Image::linked_in(self.0, name))
    }

    fn path(&self, written: &str) -> PathBuf {
        self.0.absolute(Path::new(written))
    }
}

/// The plain form of a value.
pub fn write(value: &Value, bulk: &mut dyn WriteBulk) -> Result<Json> {
    Ok(match value {
        Value::None => Json::Null,
        Value::Bool(on) => json!(on),
        Value::Int(number) => json!(number),
        Value::Float(number) => json!(number),
        Value::Vec2(vector) => json!(vector.to_array()),
        Value::Vec3(vector) => json!(vector.to_array()),
        Value::Color(color) => json!(color.0),
        Value::Matrix(matrix) => json!(DMat4::from(**matrix).to_cols_array()),
        Value::Text(text) | Value::Object(text) => json!(**text),
        Value::Choice(name) => json!(name),
        Value::List(items) => items.iter().map(|item| write(item, bulk)).collect::<Result<_>>()?,
        Value::Record(fields) => {
            fields.iter().map(|(name, field)| Ok((*name, write(field, bulk)?))).collect::<Result<_>>()?
        }
        Value::Geometry(geometry) => bulk.geometry(geometry)?,
        Value::Material(material) if **material == material.base_color.into() => json!(material.base_color.0),
        Value::Material(material) => write(&material.to_record(), bulk)?,
        Value::Texture(texture) => write(&texture.to_record(), bulk)?,
        Value::Image(image) => bulk.image(image)?,
        Value::Path(path) => bulk.path(path),
        Value::Field(_) => {
            return Err(Error::mistyped("it is a field, which has values only on the elements of a mesh"));
        }
    })
}

/// Reads plain data as a value of that type.
pub fn read(plain: &Json, wanted: Type, bulk: &mut dyn ReadBulk) -> Result<Value> {
    let wrong = || mismatch(wanted, plain);
    let value = match (wanted, plain) {
        // An array that is no list of items may be one item, such as a vector.
        (Type::List(item), Json::Array(items)) => {
            list(items, *item, bulk).or_else(|error| read(plain, *item, bulk).map_err(|_| error))?
        }
        (Type::List(item), _) => read(plain, *item, bulk)?,
        (Type::Material | Type::Texture | Type::Image | Type::Object | Type::Path, Json::Null) => Value::None,
        (Type::Path | Type::Image, Json::String(written)) if written.is_empty() => Value::None,
        (Type::Path, Json::String(written)) => bulk.path(written).into(),
        (Type::Bool, Json::Bool(on)) => Value::Bool(*on),
        (Type::Int, Json::Number(number)) => Value::Int(whole_number(number).ok_or_else(wrong)?),
        (Type::Float | Type::Vec3, Json::Number(number)) => Value::Float(number.as_f64().ok_or_else(wrong)?),
        (Type::Vec2, _) => numbers::<2>(plain).ok_or_else(wrong)?.into(),
        (Type::Vec3, _) => numbers::<3>(plain).ok_or_else(wrong)?.into(),
        (Type::Matrix, _) => affine(DMat4::from_cols_array(&numbers(plain).ok_or_else(wrong)?))?.into(),
        (Type::Text | Type::Choice(_), Json::String(text)) => text.as_str().into(),
        (Type::Record(declared), Json::Object(fields)) => {
            let read_field = |(name, plain): (&String, &Json)| {
                let (name, field_type) = field(declared, name)?;
                Ok((name, read(plain, field_type, bulk).map_err(|error| error.at(name))?))
            };
            Value::Record(fields.iter().map(read_field).collect::<Result<_>>()?)
        }
        (Type::Material, Json::Object(_)) => Value::Material(record::<Material>(plain, bulk)?),
        (Type::Texture, Json::Object(_)) => Value::Texture(record::<Texture>(plain, bulk)?),
        (Type::Texture, Json::String(_)) => Value::Texture(record::<Texture>(&json!({ "image": plain }), bulk)?),
        (Type::Color | Type::Material, _) => color(plain).ok_or_else(wrong)?.into(),
        (Type::Geometry, Json::String(name)) => bulk.geometry(name)?.into(),
        (Type::Geometry, Json::Object(_)) => Geometry::from(bulk.migrated(inline_mesh::read(plain)?)?).into(),
        (Type::Image, Json::String(name)) => bulk.image(name)?.into(),
        (Type::Image, Json::Object(fields)) => {
            let encoded = fields.get("base64").and_then(Json::as_str).ok_or_else(wrong)?;
            Image::stored(BASE64_STANDARD.decode(encoded).map_err(Error::mistyped)?).into()
        }
        _ => return Err(wrong()),
    };
    wanted.convert(value)
}

fn list(items: &[Json], item: Type, bulk: &mut dyn ReadBulk) -> Result<Value> {
    let mut values = Vec::with_capacity(items.len());
    for (index, plain) in items.iter().enumerate() {
        match read(plain, item, bulk) {
            Ok(value) => values.push(value),
            Err(error) if matches!(item, Type::Record(_)) => return Err(error.at(format_args!("[{index}]"))),
            Err(error) => return Err(error),
        }
    }
    Ok(Value::List(values.into()))
}

/// It may be written as `3.0`.
pub(super) fn whole_number(number: &serde_json::Number) -> Option<i64> {
    /// Below this, a float holds every whole number exactly.
    const EXACT: f64 = 1e15;
    if let Some(whole) = number.as_i64() {
        return Some(whole);
    }
    let float = number.as_f64()?;
    if float.fract() == 0.0 && float.abs() < EXACT { Some(float as i64) } else { None }
}

fn mismatch(wanted: Type, plain: &Json) -> Error {
    let form = match wanted {
        Type::Bool => " (true or false)",
        Type::Vec2 => " (2 numbers)",
        Type::Vec3 => " (3 numbers, or one for all)",
        Type::Color | Type::Material => " (3 or 4 numbers, or \"#rrggbb\")",
        Type::Matrix => " (16 numbers, by columns)",
        Type::Geometry => " (positions and faces)",
        Type::Object => " (a wire from a node's `object`)",
        _ => "",
    };
    // JSON has no infinity, so one in a scene file arrives as null.
    if plain.is_null() || plain.as_array().is_some_and(|items| items.contains(&Json::Null)) {
        return Error::mistyped(format_args!("expected {wanted}{form}, found nothing or a number that is not finite"));
    }
    let found: String = plain.to_string().chars().take(60).collect();
    Error::mistyped(format_args!("expected {wanted}{form}, found {found}"))
}

fn numbers<const N: usize>(plain: &Json) -> Option<[f64; N]> {
    plain.as_array()?.iter().map(Json::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn color(plain: &Json) -> Option<Color> {
    let rgb = || numbers(plain).map(|[red, green, blue]| Color::rgb(red, green, blue));
    numbers(plain).map(Color).or_else(rgb).or_else(|| Color::from_hex(plain.as_str()?))
}

fn affine(matrix: DMat4) -> Result<DAffine3> {
    if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-9) {
        return Err(Error::refused("a matrix is affine and given by columns: its last row is 0, 0, 0, 1"));
    }
    Ok(DAffine3::from_mat4(matrix))
}

fn record<T: Record>(plain: &Json, bulk: &mut dyn ReadBulk) -> Result<Arc<T>> {
    let record_type = Type::Record(T::FIELDS);
    T::from_record(&read(plain, record_type, bulk)?).map(Arc::new).ok_or_else(|| mismatch(record_type, plain))
}
