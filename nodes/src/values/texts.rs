//! Text. Places in it count characters, from 0.

use nestwire_graph::{Compute, Error, ErrorKind, Kind, Moment, Result, choice, kind};

/// The most bytes that a node makes, since each can multiply the length of what it is given.
const LONGEST: usize = 1 << 24;
/// The most digits that a number is padded to, or shown with.
const MOST_DIGITS: usize = 64;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value::<Format>(),
        Kind::value::<EditText>(),
        Kind::value::<TextInfo>(),
        Kind::value::<SplitText>(),
        Kind::value::<JoinText>(),
    ]
}

fn check_length(bytes: usize) -> Result<()> {
    if bytes > LONGEST {
        return Err(Error::new(ErrorKind::Limit, format_args!("the text would have more than {LONGEST} bytes")));
    }
    Ok(())
}

kind! {
    /// Puts numbers and words into a text.
    struct Format {
        /// `{a}` is that number, `{a:.2}` has two decimals, and `{a:03}` three digits. `{0}` is the first of the
        /// `words`. `{{` and `}}` are braces, and `\n` starts a line.
        template: String = "{a}".into(),
        /// A number.
        a: f64 = 0.0,
        /// A number.
        b: f64 = 0.0,
        /// A number.
        c: f64 = 0.0,
        /// A number.
        d: f64 = 0.0,
        /// Texts.
        words: Vec<String> = Vec::new(),
    } -> {
        /// The filled template.
        text: String,
    }
}

impl Compute for Format {
    fn compute(self, _: &mut Moment) -> Result<String> {
        let mut text = String::new();
        let mut rest = self.template.as_str();
        while let Some(first) = rest.chars().next() {
            let escapes = [("{{", '{'), ("}}", '}'), ("\\n", '\n')];
            if let Some((written, meant)) = escapes.into_iter().find(|(written, _)| rest.starts_with(written)) {
                text.push(meant);
                rest = &rest[written.len()..];
            } else if first == '{' {
                let unclosed = || Error::refused("`template` has a `{` without a `}`; write `{{` for a brace");
                let (slot, after) = rest[1..].split_once('}').ok_or_else(unclosed)?;
                let unknown = || {
                    Error::refused(format_args!(
                        "`template` has `{{{slot}}}`, which is no number from `a` to `d`, as in `{{a:.2}}`, and none of the {} `words`",
                        self.words.len()
                    ))
                };
                text += &self.filled(slot.trim()).ok_or_else(unknown)?;
                check_length(text.len())?;
                rest = after;
            } else {
                text.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(text)
    }
}

impl Format {
    fn filled(&self, slot: &str) -> Option<String> {
        if let Ok(word) = slot.parse::<usize>() {
            return self.words.get(word).cloned();
        }
        let (name, style) = slot.split_once(':').unwrap_or((slot, ""));
        let number = [self.a, self.b, self.c, self.d][["a", "b", "c", "d"].iter().position(|own| *own == name)?];
        let digits = |text: &str| text.parse().ok().filter(|&count: &usize| count <= MOST_DIGITS);
        let style = style.trim_end_matches(['f', 'd']);
        let (width, decimals) = match style.split_once('.') {
            Some((width, decimals)) => (width, Some(digits(decimals)?)),
            None => (style, None),
        };
        let pads_with_zeros = width.starts_with('0');
        let width = if width.is_empty() { 0 } else { digits(width)? };
        // Without a count of decimals, the noise in the last bits is left out, so that 0.1 + 0.2 reads 0.3.
        let number = if decimals.is_some() { number } else { format!("{number:.14e}").parse().ok()? } + 0.0;
        Some(match (decimals, pads_with_zeros) {
            (Some(decimals), true) => format!("{number:0width$.decimals$}"),
            (Some(decimals), false) => format!("{number:width$.decimals$}"),
            (None, true) => format!("{number:0width$}"),
            (None, false) => format!("{number:width$}"),
        })
    }
}

choice! {
    enum TextOp { Replace, Slice, Upper, Lower, Trim, Reverse }
}

kind! {
    /// Changes a text.
    struct EditText {
        /// What to do. Trim takes the spaces off both ends.
        op: TextOp = TextOp::Replace,
        /// The text.
        text: String = String::new(),
        /// For Replace: what to look for.
        find: String = String::new(),
        /// For Replace: what to put in each place of that.
        with: String = String::new(),
        /// For Slice: the first character, from 0, or below 0 from the end.
        start: i64 = 0,
        /// For Slice: the most characters.
        count: u32 = 1,
    } -> {
        /// The changed text.
        edited: String,
    }
}

impl Compute for EditText {
    fn compute(self, _: &mut Moment) -> Result<String> {
        let text = self.text;
        Ok(match self.op {
            TextOp::Replace if self.find.is_empty() => text,
            TextOp::Replace => {
                check_length(text.matches(&self.find).count().saturating_mul(self.with.len()))?;
                text.replace(&self.find, &self.with)
            }
            TextOp::Slice => {
                let start = if self.start < 0 { (text.chars().count() as i64 + self.start).max(0) } else { self.start };
                text.chars().skip(start as usize).take(self.count as usize).collect()
            }
            TextOp::Upper => text.to_uppercase(),
            TextOp::Lower => text.to_lowercase(),
            TextOp::Trim => text.trim().into(),
            TextOp::Reverse => text.chars().rev().collect(),
        })
    }
}

kind! {
    /// Measures a text, and looks for another in it.
    struct TextInfo {
        /// The text.
        text: String = String::new(),
        /// What to look for.
        find: String = String::new(),
    } -> {
        /// Its characters.
        length: i64,
        /// Where `find` first is, from 0, or else -1.
        index: i64,
        /// How often `find` is in it.
        count: i64,
        /// Whether it starts with `find`.
        starts: bool,
        /// Whether it ends with `find`.
        ends: bool,
        /// The number that it spells, or else 0.
        number: f64,
        /// Whether it spells one.
        is_number: bool,
    }
}

impl Compute for TextInfo {
    fn compute(self, _: &mut Moment) -> Result<Self::Outputs> {
        let Self { text, find } = self;
        let index = text.find(&find).map_or(-1, |byte| text[..byte].chars().count() as i64);
        let count = if find.is_empty() { 0 } else { text.matches(&find).count() as i64 };
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let length = text.chars().count() as i64;
        Ok((
            length,
            index,
            count,
            text.starts_with(&find),
            text.ends_with(&find),
            number.unwrap_or(0.0),
            number.is_some(),
        ))
    }
}

kind! {
    /// The parts of a text, as a list.
    struct SplitText {
        /// The text.
        text: String = String::new(),
        /// What stands between them. If this is empty, each character is a part.
        separator: String = ",".into(),
    } -> {
        /// An empty text has none.
        parts: Vec<String>,
    }
}

impl Compute for SplitText {
    fn compute(self, _: &mut Moment) -> Result<Vec<String>> {
        if self.separator.is_empty() || self.text.is_empty() {
            return Ok(self.text.chars().map(String::from).collect());
        }
        Ok(self.text.split(&self.separator).map(String::from).collect())
    }
}

kind! {
    /// One text of several.
    struct JoinText {
        /// The texts.
        parts: Vec<String> = Vec::new(),
        /// What to put between them.
        separator: String = String::new(),
    } -> {
        /// All in a row.
        text: String,
    }
}

impl Compute for JoinText {
    fn compute(self, _: &mut Moment) -> Result<String> {
        check_length(self.parts.iter().map(|part| part.len() + self.separator.len()).sum())?;
        Ok(self.parts.join(&self.separator))
    }
}
