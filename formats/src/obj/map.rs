//! The statement of one map in an MTL: options, and then the name of an image.

use crate::pixels::Channel;
use crate::text;
use glam::DVec2;
use nestwire_graph::{Image, Texture, Wrap};
use std::sync::Arc;

#[derive(Clone)]
pub struct Map {
    pub file: String,
    pub placing: Placing,
    /// Of a normal map.
    pub strength: f64,
    pub channel: Option<Channel>,
}

/// With V running upward.
#[derive(Clone, Copy, PartialEq)]
pub struct Placing {
    tiling: DVec2,
    shift: DVec2,
    wrap: Wrap,
}

impl Placing {
    pub fn texture(self, image: Image) -> Arc<Texture> {
        let mut texture = Texture::default();
        texture.image = Some(image);
        texture.tiling = self.tiling;
        texture.shift = DVec2::new(self.shift.x, 1.0 - self.tiling.y - self.shift.y);
        texture.wrap_u = self.wrap;
        texture.wrap_v = self.wrap;
        Arc::new(texture)
    }
}

impl Map {
    pub fn parse(statement: &str) -> Self {
        let placing = Placing { tiling: DVec2::ONE, shift: DVec2::ZERO, wrap: Wrap::Repeat };
        let mut map = Self { file: String::new(), placing, strength: 1.0, channel: None };
        let mut rest = statement.trim();
        while rest.starts_with('-')
            && let Some((option, after)) = first_word(rest)
        {
            rest = after;
            match option {
                "-s" => take_numbers(&mut rest, 3, map.placing.tiling.as_mut()),
                "-o" => take_numbers(&mut rest, 3, map.placing.shift.as_mut()),
                "-t" => take_numbers(&mut rest, 3, &mut []),
                "-mm" => take_numbers(&mut rest, 2, &mut []),
                "-bm" => take_numbers(&mut rest, 1, std::slice::from_mut(&mut map.strength)),
                _ => {
                    let Some((value, after)) = first_word(rest) else { break };
                    map.set_option(option, value);
                    rest = after;
                }
            }
        }
        Self { file: rest.into(), ..map }
    }

    fn set_option(&mut self, option: &str, value: &str) {
        match (option, value) {
            ("-clamp", "on") => self.placing.wrap = Wrap::Clamp,
            ("-imfchan", "l") => self.channel = Some(Channel::Luminance),
            ("-imfchan", _) => {
                self.channel = ["r", "g", "b", "m"].iter().position(|own| *own == value).map(Channel::At)
            }
            _ => {}
        }
    }
}

/// And what follows it. The last word is none, since it belongs to the name.
fn first_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}

/// Takes up to `most` numbers off the front, and keeps those that there is room for.
fn take_numbers(rest: &mut &str, most: usize, kept: &mut [f64]) {
    for index in 0..most {
        let Some((word, after)) = first_word(rest) else { return };
        let Ok(number) = text::real(Some(word)) else { return };
        if index < kept.len() && (number as f32).is_finite() {
            kept[index] = number;
        }
        *rest = after;
    }
}
