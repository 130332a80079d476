//! `--sweep`: a variant for each combination of values.

use super::arguments::{Output, Setting, assignment};
use nestwire::{Error, Limit, Result};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Sweep {
    setting: Setting,
    values: Values,
}

#[derive(Clone)]
enum Values {
    Listed(Vec<String>),
    Stepped { first: f64, step: f64, count: u64 },
}

impl Values {
    fn parse(text: &str) -> Result<Self, &'static str> {
        /// The share of a step by which a range may fall short of its last value.
        const ROUNDING: f64 = 1e-9;
        let Some([first, last, step]) = parse_range(text) else {
            return Ok(Self::Listed(text.split(';').map(|value| value.trim().into()).collect()));
        };
        if first < last && last - first < step * (1.0 - ROUNDING) {
            return Err("the range is shorter than its step; give one, as in 0..1:0.25");
        }
        if step <= 0.0 || first > last {
            return Err("a range goes upward, by a step above zero");
        }
        Ok(Self::Stepped { first, step, count: ((last - first) / step + 1.0 + ROUNDING) as u64 })
    }
}

/// The first, the last and the step, of `0..1:0.25` or of `8..12`.
fn parse_range(text: &str) -> Option<[f64; 3]> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let (range, step) = text.split_once(':').unwrap_or((text, "1"));
    let (first, last) = range.split_once("..")?;
    Some([number(first)?, number(last)?, number(step)?])
}

/// What to set, and the file to write.
pub struct Variant {
    pub settings: Vec<(Setting, String)>,
    pub out: PathBuf,
}

impl Sweep {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (setting, values) = assignment(text)?;
        Ok(Self { setting, values: Values::parse(&values)? })
    }

    fn count(&self) -> u64 {
        match &self.values {
            Values::Listed(values) => values.len() as u64,
            Values::Stepped { count, .. } => *count,
        }
    }

    fn value(&self, index: u64) -> String {
        match &self.values {
            Values::Listed(values) => values[index as usize].clone(),
            // Or else three steps of 0.1 would name a file 0.30000000000000004.
            Values::Stepped { first, step, .. } => {
                let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
                let rounded = format!("{:.1$}", first + step * index as f64, decimals(*first).max(decimals(*step)));
                rounded.parse().map_or(rounded.clone(), |number: f64| (number + 0.0).to_string())
            }
        }
    }
}

impl Output {
    /// The last sweep changes fastest. `None` if two variants would have the same file.
    pub fn variants(&self) -> Result<Option<Vec<Variant>>> {
        if self.sweep.is_empty() {
            return Ok(Some(vec![Variant { settings: Vec::new(), out: self.out.clone() }]));
        }
        let count = self.sweep.iter().map(Sweep::count).fold(1, u64::saturating_mul);
        Limit::Frames.check(count).map_err(|error| error.at("--sweep, with a frame for each variant"))?;
        let pattern =
            self.out.to_str().ok_or_else(|| Error::format("with --sweep, the name of --out must be UTF-8"))?;
        let variant = |number: u64| {
            let mut rest = count;
            let mut out = pattern.replace("{n}", &format!("{:01$}", number + 1, count.to_string().len()));
            let setting = |sweep: &Sweep| {
                rest /= sweep.count();
                let value = sweep.value(number / rest % sweep.count());
                out = out.replace(&format!("{{{}}}", sweep.setting.name.trim()), &in_a_name(&value));
                (sweep.setting.clone(), value)
            };
            Variant { settings: self.sweep.iter().map(setting).collect(), out: out.into() }
        };
        let variants = Vec::from_iter((0..count).map(variant));
        let are_distinct = BTreeSet::from_iter(variants.iter().map(|variant| &variant.out)).len() == variants.len();
        Ok(if are_distinct { Some(variants) } else { None })
    }
}

/// Nothing in it can lead to another folder.
pub fn in_a_name(value: &str) -> String {
    let words = value.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).map(|word| word.trim_matches('.'));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}
