/// Red, green and blue in linear light, then opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(red: f64, green: f64, blue: f64) -> Self {
        Self([red, green, blue, 1.0])
    }

    /// From sRGB channels between 0 and 1, as colour pickers and images give them.
    pub fn from_srgb([red, green, blue, alpha]: [f64; 4]) -> Self {
        let linear = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        Self([linear(red), linear(green), linear(blue), alpha])
    }

    /// To sRGB channels between 0 and 1.
    pub fn to_srgb(self) -> [f64; 4] {
        let encoded = |c: f64| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        let [red, green, blue, alpha] = self.0.map(|channel| channel.clamp(0.0, 1.0));
        [encoded(red), encoded(green), encoded(blue), alpha]
    }

    /// Reads `#rrggbb` or `#rrggbbaa`.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        let channels = match digits.len() {
            6 => number << 8 | 0xff,
            8 => number,
            _ => return None,
        };
        Some(Self::from_srgb(channels.to_be_bytes().map(|channel| f64::from(channel) / 255.0)))
    }
}
