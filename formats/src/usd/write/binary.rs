//! A layer as a binary crate, in version 0.8, which every program that knows USD reads.
//!
//! The values come first. Tables at the end name them: a spec is a path with a set of fields, and a field is a token
//! with a value. `openusd` has a writer too, but Pixar's library cannot read what that writes.

use super::layer::{Content, Data, Layer, Prim, Property, Value};
use crate::usd::crate_file::{MAGIC, ValueRep, code, compressed, encode_ints};
use bytemuck::cast_slice;
use half::f16;
use rustc_hash::FxHashMap;
use std::hash::Hash;

const VERSION: [u8; 8] = [0, 8, 0, 0, 0, 0, 0, 0];
const HEADER_BYTES: usize = 88;

// The types of spec.
const ATTRIBUTE: i32 = 1;
const PRIM: i32 = 6;
const PSEUDO_ROOT: i32 = 7;
const RELATIONSHIP: i32 = 8;

// The first byte of a list operation.
const EXPLICIT: u8 = 0b11;
const PREPENDED: u8 = 1 << 5;

/// Numbers distinct items in order of first use.
struct Table<T> {
    items: Vec<T>,
    indices: FxHashMap<T, i32>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut table = Self { items: Vec::new(), indices: FxHashMap::default() };
        for item in items {
            table.index(item);
        }
        table
    }

    fn index(&mut self, item: T) -> i32 {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as i32 - 1
        })
    }
}

struct Writer<'a> {
    layer: &'a Layer,
    out: Vec<u8>,
    tokens: Table<&'a str>,
    strings: Table<i32>,
    fields: Table<(i32, ValueRep)>,
    /// The fields of each spec, ended by -1.
    field_sets: Vec<i32>,
    /// The first of its fields and the type of each, in the order of the paths.
    specs: Vec<[i32; 2]>,
    /// The index of each prim's path. Those of its properties follow it.
    paths: Vec<i32>,
    /// The arrays that have been written, by their address, since samples share them.
    arrays: FxHashMap<(usize, &'static str), ValueRep>,
}

pub fn write(layer: &Layer) -> Vec<u8> {
    let order = layer.depth_first();
    let mut paths = vec![0; layer.prims.len()];
    let mut count = 0;
    for &(prim, _) in &order {
        paths[prim] = count;
        count += 1 + layer.prims[prim].properties.len() as i32;
    }
    let mut writer = Writer {
        layer,
        out: [&MAGIC[..], &VERSION, &[0; HEADER_BYTES - 16]].concat(),
        // The name of a property is marked by a negative index, so none may have the first.
        tokens: Table::of([""]),
        strings: Table::of([]),
        fields: Table::of([]),
        field_sets: Vec::new(),
        specs: Vec::new(),
        paths,
        arrays: FxHashMap::default(),
    };
    for &(prim, _) in &order {
        writer.add_prim(&layer.prims[prim], if prim == Layer::ROOT { PSEUDO_ROOT } else { PRIM });
    }
    writer.finish(&order)
}

fn inlined(type_code: u8, bits: i32) -> ValueRep {
    ValueRep::new(ValueRep::INLINED, type_code, bits.cast_unsigned().into())
}

fn count(number: usize) -> [u8; 8] {
    (number as u64).to_le_bytes()
}

fn compressed_ints(ints: impl IntoIterator<Item = i32>) -> Vec<u8> {
    compressed(&encode_ints(&Vec::from_iter(ints)))
}

impl<'a> Writer<'a> {
    fn store(&mut self, flags: u64, type_code: u8, pieces: &[&[u8]]) -> ValueRep {
        self.out.resize(self.out.len().next_multiple_of(8), 0);
        let rep = ValueRep::new(flags, type_code, self.out.len() as u64);
        pieces.iter().for_each(|piece| self.out.extend_from_slice(piece));
        rep
    }

    fn token(&mut self, word: &'a str) -> ValueRep {
        inlined(code::TOKEN, self.tokens.index(word))
    }

    fn string_index(&mut self, text: &'a str) -> i32 {
        // A zero would end the token.
        self.strings.index(self.tokens.index(text.split('\0').next().unwrap_or_default()))
    }

    fn token_list(&mut self, words: impl Iterator<Item = &'a str>) -> Vec<u8> {
        let indices = Vec::from_iter(words.map(|word| self.tokens.index(word)));
        [&count(indices.len()), cast_slice(&indices)].concat()
    }

    fn value(&mut self, value: &'a Value) -> ValueRep {
        /// A shorter array must not be compressed.
        const SHORTEST_COMPRESSED: usize = 16;
        let (type_code, width) = value.code_and_width();
        let (address, length, bytes): (_, _, &[u8]) = match &value.data {
            Data::Words(words) if value.is_array() => {
                let list = self.token_list(words.iter().map(String::as_str));
                return self.store(ValueRep::ARRAY, type_code, &[&list]);
            }
            Data::Words(words) if type_code == code::STRING => return inlined(type_code, self.string_index(&words[0])),
            Data::Words(words) => return inlined(type_code, self.tokens.index(&words[0])),
            Data::Bools(all) => (all.as_ptr().addr(), all.len(), cast_slice(all)),
            Data::Ints(all) => (all.as_ptr().addr(), all.len(), cast_slice(all)),
            Data::Longs(all) => (all.as_ptr().addr(), all.len(), cast_slice(all)),
            Data::Floats(all) => (all.as_ptr().addr(), all.len(), cast_slice(all)),
            Data::Doubles(all) => (all.as_ptr().addr(), all.len(), cast_slice(all)),
        };
        if !value.is_array() {
            return match *bytes {
                [flag] => inlined(type_code, flag.into()),
                [a, b, c, d] => inlined(type_code, i32::from_le_bytes([a, b, c, d])),
                _ => self.store(0, type_code, &[bytes]),
            };
        }
        if let Some(&rep) = self.arrays.get(&(address, value.type_name)) {
            return rep;
        }
        let elements = count(length / width);
        let rep = match &value.data {
            _ if length == 0 => ValueRep::new(ValueRep::ARRAY, type_code, 0),
            Data::Ints(ints) if length >= SHORTEST_COMPRESSED => self.store(
                ValueRep::ARRAY | ValueRep::COMPRESSED,
                type_code,
                &[&elements, &compressed(&encode_ints(ints))],
            ),
            Data::Floats(floats) if matches!(type_code, code::VEC3H | code::QUATH) => {
                let halves = Vec::from_iter(floats.iter().map(|&float| f16::from_f32(float).to_bits()));
                self.store(ValueRep::ARRAY, type_code, &[&elements, cast_slice(&halves)])
            }
            _ => self.store(ValueRep::ARRAY, type_code, &[&elements, bytes]),
        };
        self.arrays.insert((address, value.type_name), rep);
        rep
    }

    fn samples(&mut self, samples: &'a [(i32, Value)]) -> ValueRep {
        // The times and the values each come after an offset that leads to them.
        const RIGHT_BEHIND: [u8; 8] = 8_u64.to_le_bytes();
        let values = Vec::from_iter(samples.iter().map(|(_, value)| self.value(value).0));
        let times = Vec::from_iter(samples.iter().map(|(frame, _)| f64::from(*frame)));
        let times = self.store(0, code::DOUBLE_VECTOR, &[&count(times.len()), cast_slice(&times)]).0.to_le_bytes();
        self.store(
            0,
            code::TIME_SAMPLES,
            &[&RIGHT_BEHIND, &times, &RIGHT_BEHIND, &count(values.len()), cast_slice(&values)],
        )
    }

    fn path_list(&mut self, paths: &[i32]) -> ValueRep {
        self.store(0, code::PATH_LIST_OP, &[&[EXPLICIT], &count(paths.len()), cast_slice(paths)])
    }

    fn add_spec(&mut self, spec_type: i32, mut fields: Vec<(&'a str, ValueRep)>, metadata: &'a [(&str, Value)]) {
        fields.extend(metadata.iter().map(|(field, value)| (*field, self.value(value))));
        self.specs.push([self.field_sets.len() as i32, spec_type]);
        for (name, rep) in fields {
            self.field_sets.push(self.fields.index((self.tokens.index(name), rep)));
        }
        self.field_sets.push(-1);
    }

    fn add_prim(&mut self, prim: &'a Prim, spec_type: i32) {
        let mut fields = Vec::new();
        if spec_type == PRIM {
            fields.push(("specifier", inlined(code::SPECIFIER, if prim.is_class { 2 } else { 0 })));
            fields.push(("typeName", self.token(prim.type_name)));
        }
        let children = Vec::from_iter(prim.children.iter().map(|&child| &*self.layer.prims[child].name));
        let properties = Vec::from_iter(prim.properties.iter().map(|property| &*property.name));
        for (field, names) in [("primChildren", children), ("properties", properties)] {
            if !names.is_empty() {
                let list = self.token_list(names.into_iter());
                fields.push((field, self.store(0, code::TOKEN_VECTOR, &[&list])));
            }
        }
        if !prim.schemas.is_empty() {
            let list = self.token_list(prim.schemas.iter().copied());
            fields.push(("apiSchemas", self.store(0, code::TOKEN_LIST_OP, &[&[PREPENDED], &list])));
        }
        if let Some(target) = prim.reference {
            let layer_and_path = [self.string_index(""), self.paths[target]];
            let offset_and_scale = [0.0_f64, 1.0];
            let custom_data = count(0);
            let pieces =
                [&[PREPENDED], &count(1)[..], cast_slice(&layer_and_path), cast_slice(&offset_and_scale), &custom_data];
            fields.push(("references", self.store(0, code::REFERENCE_LIST_OP, &pieces)));
        }
        self.add_spec(spec_type, fields, &prim.metadata);
        prim.properties.iter().for_each(|property| self.add_property(property));
    }

    fn add_property(&mut self, property: &'a Property) {
        let variability = |is_uniform: bool| ("variability", inlined(code::VARIABILITY, is_uniform.into()));
        let content = match &property.content {
            Content::Nothing => None,
            Content::Default(value) => Some(("default", self.value(value))),
            Content::Samples(samples) => Some(("timeSamples", self.samples(samples))),
            Content::Connection(prim, output) => {
                let index = self.layer.prims[*prim].properties.iter().position(|own| own.name == *output);
                let path = self.paths[*prim] + index.map_or(0, |index| index as i32 + 1);
                Some(("connectionPaths", self.path_list(&[path])))
            }
            Content::Targets(targets) => {
                let targets = self.path_list(&Vec::from_iter(targets.iter().map(|&target| self.paths[target])));
                return self.add_spec(
                    RELATIONSHIP,
                    vec![variability(true), ("targetPaths", targets)],
                    &property.metadata,
                );
            }
        };
        let mut fields = vec![("typeName", self.token(property.type_name)), variability(property.is_uniform)];
        fields.extend(content);
        self.add_spec(ATTRIBUTE, fields, &property.metadata);
    }

    /// For each path, the token of its last part, and how to go on: the distance to its next sibling if it has
    /// children too, or 0 for a sibling alone, -1 for children alone, and -2 for neither.
    fn path_tree(&mut self, order: &[(usize, usize)]) -> [Vec<i32>; 2] {
        let mut tokens = Vec::new();
        let mut jumps = Vec::new();
        let mut next_siblings = vec![None; self.layer.prims.len()];
        for &(index, _) in order {
            let prim = &self.layer.prims[index];
            for &[child, next] in prim.children.array_windows() {
                next_siblings[child] = Some(next);
            }
            let has_children = !prim.children.is_empty() || !prim.properties.is_empty();
            tokens.push(self.tokens.index(&prim.name));
            jumps.push(match next_siblings[index] {
                Some(next) if has_children => self.paths[next] - self.paths[index],
                Some(_) => 0,
                None if has_children => -1,
                None => -2,
            });
            for (number, property) in (1..).zip(&prim.properties) {
                tokens.push(-self.tokens.index(&property.name));
                jumps.push(if number < prim.properties.len() || !prim.children.is_empty() { 0 } else { -2 });
            }
        }
        [tokens, jumps]
    }

    fn finish(mut self, order: &[(usize, usize)]) -> Vec<u8> {
        let [path_tokens, jumps] = self.path_tree(order);
        let Self { mut out, tokens, strings, fields, field_sets, specs, .. } = self;
        let text = Vec::from_iter(tokens.items.iter().flat_map(|token| token.bytes().chain([0])));
        let reps = Vec::from_iter(fields.items.iter().map(|(_, rep)| rep.0));
        let in_order = compressed_ints(0..specs.len() as i32);
        let column = |index: usize| compressed_ints(specs.iter().map(|spec| spec[index]));
        let sections = [
            ("TOKENS", tokens.items.len(), vec![count(text.len()).into(), compressed(&text)]),
            ("STRINGS", strings.items.len(), vec![cast_slice(&strings.items).into()]),
            (
                "FIELDS",
                reps.len(),
                vec![compressed_ints(fields.items.iter().map(|(name, _)| *name)), compressed(cast_slice(&reps))],
            ),
            ("FIELDSETS", field_sets.len(), vec![compressed_ints(field_sets)]),
            (
                "PATHS",
                specs.len(),
                vec![count(specs.len()).into(), in_order.clone(), compressed_ints(path_tokens), compressed_ints(jumps)],
            ),
            ("SPECS", specs.len(), vec![in_order, column(0), column(1)]),
        ];
        let mut contents = Vec::from(count(sections.len()));
        for (name, items, pieces) in sections {
            let start = out.len();
            out.extend(count(items));
            out.extend(pieces.concat());
            contents.extend(format!("{name:\0<16}").bytes());
            contents.extend([count(start), count(out.len() - start)].as_flattened());
        }
        let offset = count(out.len());
        out[16..24].copy_from_slice(&offset);
        out.extend(contents);
        out
    }
}
