//! The properties of elements as they are written. `usvg` drops those that it does not understand without a word.

use crate::model::Model;
use rustc_hash::FxHashSet;
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, StyleSheet};
use std::collections::BTreeMap;
use svgtypes::{Color, Paint, Transform};
use usvg::roxmltree::{Document, Node as Element};

const UNKNOWN_VALUES: [&str; 6] = ["non-scaling-stroke", "var(", "calc(", "inset(", "polygon(", "circle("];
const UNKNOWN_IN_SHEETS: [&str; 13] = [
    "@import",
    "@layer",
    "@media",
    "@supports",
    ":has(",
    ":is(",
    ":last-",
    ":not(",
    ":nth-",
    ":only-",
    ":root",
    ":where(",
    " ~ ",
];

/// These are read as attributes, and not from CSS.
const GEOMETRY: [&str; 10] = ["cx", "cy", "d", "height", "r", "rx", "ry", "width", "x", "y"];

/// As attributes, these mean something else or nothing.
const OF_CSS_ALONE: [&str; 4] = ["marker", "rotate", "scale", "translate"];

const COLORS: [&str; 4] = ["color", "fill", "stop-color", "stroke"];

pub struct Styles<'a>(StyleSheet<'a>);

fn sheets<'a>(document: &'a Document) -> impl Iterator<Item = &'a str> {
    let holders = document.descendants().filter(|node| node.tag_name().name() == "style");
    holders.flat_map(|holder| holder.children()).filter(Element::is_text).filter_map(|node| node.text())
}

fn inline<'a>(element: Element<'a, '_>) -> DeclarationTokenizer<'a> {
    DeclarationTokenizer::from(element.attribute("style").unwrap_or_default())
}

/// `simplecss` ends a name at most letters of Latin-1.
fn unreadable_selectors(element: Element) -> Vec<String> {
    let classes = element.attribute("class").unwrap_or_default().split_whitespace().map(|name| ('.', name));
    let names = classes.chain(element.attribute("id").map(|id| ('#', id)));
    let unreadable = names.filter(|(_, name)| name.contains(|letter| ('\u{80}'..='\u{ed}').contains(&letter)));
    unreadable.map(|(sign, name)| format!("{sign}{name}")).collect()
}

fn has_nested_rules(sheet: &str) -> bool {
    sheet.split('}').any(|piece| piece.matches('{').count() > 1 && !piece.contains('@'))
}

impl<'a> Styles<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut all = StyleSheet::new();
        sheets(document).for_each(|text| all.parse_more(text));
        Self(all)
    }

    /// What CSS says of an element, as names and values. The weakest come first.
    fn declared(&self, element: Element<'a, '_>) -> Vec<(&'a str, &'a str)> {
        let rules = self.0.rules.iter().filter(|rule| rule.selector.matches(&Selectable(element)));
        let all = rules.flat_map(|rule| rule.declarations.iter().copied()).chain(inline(element));
        // For `usvg`, the first that is important counts.
        let (important, others): (Vec<_>, Vec<_>) = all.partition(|own| own.important);
        others.iter().chain(important.iter().rev()).map(|own| (own.name, own.value)).collect()
    }

    /// The same, after its attributes.
    pub fn properties(&self, element: Element<'a, '_>) -> Vec<(&'a str, &'a str)> {
        let attributes = element.attributes().filter(|own| own.namespace().is_none());
        let attributes = attributes.filter(|own| !OF_CSS_ALONE.contains(&own.name()));
        attributes.map(|own| (own.name(), own.value())).chain(self.declared(element)).collect()
    }

    /// The document's text with each colour that is not understood misnamed, or `None` if it has none.
    ///
    /// In `fill: red; fill: color(display-p3 1 0 0)` the first then counts, as CSS has it. `usvg` would paint black.
    pub fn without_unknown_colors(&self, document: &'a Document) -> Option<String> {
        let of_sheets = self.0.rules.iter().flat_map(|rule| rule.declarations.iter().copied());
        let colors = of_sheets.chain(document.descendants().flat_map(inline)).filter(|own| COLORS.contains(&own.name));
        let unknown =
            FxHashSet::from_iter(colors.filter(|own| !is_understood(own.name, own.value)).map(|own| own.value));
        if unknown.is_empty() {
            return None;
        }
        // They are looked for anew, since the XML parser copies a style that has entities or line ends in it.
        let text = document.input_text();
        let mut edited = text.to_owned();
        for (colon, _) in text.match_indices(':') {
            let before = text[..colon].trim_end();
            let value = text[colon + 1..].split([':', ';', '!', '}', '"', '\'', '<']).next().unwrap_or_default();
            if unknown.contains(value.trim()) && COLORS.iter().any(|name| before.ends_with(name)) {
                edited.replace_range(before.len() - 1..before.len(), "_");
            }
        }
        Some(edited)
    }

    pub fn name_what_is_not_understood(&self, document: &'a Document, model: &mut Model) {
        const LEFT_OUT: &str = "styles with {} are not understood, and were left out";
        let values = document.descendants().flat_map(|element| element.attributes()).map(|own| own.value());
        let sheets = Vec::from_iter(sheets(document));
        for text in values.chain(sheets.iter().copied()) {
            for word in UNKNOWN_VALUES.into_iter().filter(|word| text.contains(word)) {
                model.warn_of(LEFT_OUT, word.replace('(', "()"));
            }
        }
        for sheet in &sheets {
            for word in UNKNOWN_IN_SHEETS.into_iter().filter(|word| sheet.contains(word)) {
                model.warn_of(LEFT_OUT, word.replace('(', "()"));
            }
            if has_nested_rules(sheet) {
                model.warn("rules within rules are not understood, and were left out of its styles");
            }
        }
        for element in document.descendants().filter(Element::is_element) {
            for selector in unreadable_selectors(element) {
                if sheets.iter().any(|sheet| sheet.contains(&selector)) {
                    model.warn_of("the rules for {} were left out: name it without accents", selector);
                }
            }
            let mut strongest = BTreeMap::new();
            strongest.extend(self.properties(element));
            for (name, value) in strongest {
                if !is_understood(name, value.trim()) && !UNKNOWN_VALUES.iter().any(|word| value.contains(word)) {
                    model.warn_of(LEFT_OUT, format!("{name}: {value:.40}"));
                }
            }
            if ["circle", "ellipse", "path", "rect", "use"].contains(&element.tag_name().name()) {
                for (name, _) in self.declared(element).into_iter().filter(|(name, _)| GEOMETRY.contains(name)) {
                    model.warn_of(LEFT_OUT, name);
                }
            }
        }
    }
}

fn is_understood(name: &str, value: &str) -> bool {
    match (name, value) {
        // The last two are what `fill` means on an animation.
        (_, "" | "none" | "inherit" | "currentColor" | "freeze" | "remove") => true,
        ("fill" | "stroke", _) => Paint::from_str(value).is_ok(),
        ("color" | "stop-color", _) => value.parse::<Color>().is_ok(),
        ("transform", _) => value.parse::<Transform>().is_ok(),
        ("transform-box", _) => value == "view-box",
        ("rotate" | "scale" | "translate", _) => false,
        _ => true,
    }
}

struct Selectable<'a, 'input>(Element<'a, 'input>);

impl simplecss::Element for Selectable<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_sibling_element().is_none()
    }
}
