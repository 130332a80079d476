//! Which function reads which constant, from the relocations that the linker has left in the module.

use crate::plan::{Function, reach};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use wasmparser::{KnownCustom, Linking, Parser, Payload, RelocSectionReader, SymbolInfo, TypeRef};

/// The data segment that nothing writes to, so that several parts may each bring the same bytes of it.
pub const READ_ONLY: usize = 0;

/// A smaller constant is not worth a segment of its own.
const SMALLEST_MOVED: usize = 24;

/// The number of a symbol.
type Constant = usize;

#[derive(Default)]
pub struct Constants {
    /// The segment of each, and its bytes in that.
    places: BTreeMap<Constant, (usize, Range<usize>)>,
    read_by_function: BTreeMap<Function, Vec<Constant>>,
    pointed_at_by: BTreeMap<Constant, Vec<Constant>>,
}

impl Constants {
    pub fn of(whole: &[u8]) -> Result<Self> {
        let mut constants = Self::default();
        let mut next_function = 0;
        // Relocations count from the start of their section, and so do these.
        let mut code_start = 0;
        let mut function_at = BTreeMap::new();
        let mut segment_starts = Vec::new();
        for payload in Parser::new(0).parse_all(whole) {
            match payload? {
                Payload::ImportSection(imports) => {
                    let is_function = |import: &wasmparser::Import| matches!(import.ty, TypeRef::Func(_));
                    next_function = imports.into_imports().flatten().filter(is_function).count();
                }
                Payload::CodeSectionStart { range, .. } => code_start = range.start,
                Payload::CodeSectionEntry(body) => {
                    function_at.insert(body.range().start - code_start, next_function);
                    next_function += 1;
                }
                Payload::DataSection(segments) => {
                    let start = segments.range().start;
                    for segment in segments {
                        let segment = segment?;
                        segment_starts.push(segment.range.end - start - segment.data.len());
                    }
                }
                Payload::CustomSection(section) => match (section.name(), section.as_known()) {
                    (_, KnownCustom::Linking(linking)) => constants.read_symbols(linking)?,
                    ("reloc.CODE", KnownCustom::Reloc(found)) => constants.read_uses(&found, &function_at)?,
                    ("reloc.DATA", KnownCustom::Reloc(found)) => constants.read_pointers(&found, &segment_starts)?,
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(constants)
    }

    fn read_symbols(&mut self, linking: wasmparser::LinkingSectionReader) -> Result<()> {
        for subsection in linking {
            let Linking::SymbolTable(symbols) = subsection? else { continue };
            for (constant, symbol) in symbols.into_iter().enumerate() {
                if let SymbolInfo::Data { symbol: Some(defined), .. } = symbol? {
                    let start = defined.offset as usize;
                    self.places.insert(constant, (defined.index as usize, start..start + defined.size as usize));
                }
            }
        }
        Ok(())
    }

    /// Each relocation that is of a constant, with its offset.
    fn references(&self, relocations: &RelocSectionReader) -> Result<Vec<(usize, Constant)>> {
        let mut references = Vec::new();
        for entry in relocations.entries() {
            let entry = entry?;
            // That one's index is of a type, and not of a symbol.
            if entry.ty != wasmparser::RelocationType::TypeIndexLeb && self.places.contains_key(&(entry.index as usize))
            {
                references.push((entry.offset as usize, entry.index as usize));
            }
        }
        Ok(references)
    }

    fn read_uses(&mut self, relocations: &RelocSectionReader, function_at: &BTreeMap<usize, Function>) -> Result<()> {
        for (offset, constant) in self.references(relocations)? {
            let (_, &function) = function_at.range(..=offset).next_back().context("a relocation is in no function")?;
            self.read_by_function.entry(function).or_default().push(constant);
        }
        Ok(())
    }

    fn read_pointers(&mut self, relocations: &RelocSectionReader, segment_starts: &[usize]) -> Result<()> {
        let target_at = BTreeMap::from_iter(self.references(relocations)?);
        for (&constant, (segment, bytes)) in &self.places {
            let Some(start) = segment_starts.get(*segment) else { continue };
            let targets = target_at.range(start + bytes.start..start + bytes.end).map(|(_, &target)| target);
            self.pointed_at_by.insert(constant, targets.collect());
        }
        Ok(())
    }

    fn read_by(&self, functions: &BTreeSet<Function>) -> BTreeSet<Constant> {
        let named = functions.iter().filter_map(|function| self.read_by_function.get(function)).flatten().copied();
        reach(&self.pointed_at_by, named, |_| true).inside
    }

    /// Its bytes, if it is large and read-only, and shares none of them, as merged strings do.
    fn movable(&self, constant: Constant) -> Option<Range<usize>> {
        let (segment, bytes) = &self.places[&constant];
        if *segment != READ_ONLY || bytes.len() < SMALLEST_MOVED {
            return None;
        }
        let overlaps = |(own, other): &&(usize, Range<usize>)| {
            own == segment && bytes.start < other.end && other.start < bytes.end
        };
        if self.places.values().filter(overlaps).count() == 1 { Some(bytes.clone()) } else { None }
    }

    /// The bytes that can go with a part, since it reads them and the core does not.
    pub fn private_to(&self, part: &BTreeSet<Function>, core: &BTreeSet<Function>) -> Vec<Range<usize>> {
        self.read_by(part).difference(&self.read_by(core)).filter_map(|&constant| self.movable(constant)).collect()
    }
}
