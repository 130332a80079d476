//! The properties of elements as they are written. `usvg` drops those that it does not understand without a word.

use crate::model::Model;
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, StyleSheet};
use svgtypes::{Color, Paint, Transform};
use usvg::roxmltree::{Document, Node as Element};

const UNKNOWN_VALUES: [&str; 6] = ["non-scaling-stroke", "var(", "calc(", "inset(", "polygon(", "circle("];
const UNKNOWN_RULES: [&str; 4] = ["@import", "@layer", "@media", "@supports"];

/// These are read as attributes, and not from CSS.
const GEOMETRY: [&str; 10] = ["cx", "cy", "d", "height", "r", "rx", "ry", "width", "x", "y"];

pub struct Styles<'a>(StyleSheet<'a>);

fn sheets<'a>(document: &'a Document) -> impl Iterator<Item = &'a str> {
    let holders = document.descendants().filter(|node| node.tag_name().name() == "style");
    holders.flat_map(|holder| holder.children()).filter(Element::is_text).filter_map(|node| node.text())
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
        let inline = DeclarationTokenizer::from(element.attribute("style").unwrap_or_default());
        let all = rules.flat_map(|rule| rule.declarations.iter().copied()).chain(inline);
        all.map(|own| (own.name, own.value)).collect()
    }

    /// The same, after its attributes.
    pub fn properties(&self, element: Element<'a, '_>) -> Vec<(&'a str, &'a str)> {
        let attributes = element.attributes().filter(|own| own.namespace().is_none());
        attributes.map(|own| (own.name(), own.value())).chain(self.declared(element)).collect()
    }

    pub fn name_what_is_not_understood(&self, document: &'a Document, model: &mut Model) {
        const LEFT_OUT: &str = "styles with {} are not understood, and were left out";
        let values = document.descendants().flat_map(|element| element.attributes()).map(|own| own.value());
        for text in values.chain(sheets(document)) {
            for word in UNKNOWN_VALUES.into_iter().chain(UNKNOWN_RULES).filter(|word| text.contains(word)) {
                model.warn_of(LEFT_OUT, word.replace('(', "()"));
            }
        }
        for element in document.descendants().filter(Element::is_element) {
            for (name, value) in self.properties(element) {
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
