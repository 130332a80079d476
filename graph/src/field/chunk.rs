//! What a kernel reads: a run of elements, and its inputs on those.

use super::evaluated::Table;
use super::kernel::Prepared;
use super::whole::table_of;
use super::{Elements, FieldInput, FieldType, Sample};
use glam::{Affine3A, DAffine3, Vec3A, Vec4};
use std::marker::PhantomData;
use std::ops::Range;

/// The most elements in one chunk.
pub const LANE: usize = 256;

/// One number for each element of a chunk. Those past its end have no meaning.
pub type Lane = [f32; LANE];

/// What the floats of a lane are off by. It is there only if one of them is a large whole number.
pub(super) type Residuals = Option<Box<[i64; LANE]>>;

/// Up to [`LANE`] elements in a row. A kernel counts them from zero, with `at`.
pub struct Chunk<'a> {
    pub(super) elements: &'a Elements<'a>,
    pub(super) range: Range<usize>,
    pub(super) lanes: &'a [Lane],
    pub(super) residuals: &'a [Residuals],
    /// For each operand, the lane of each of its channels.
    pub(super) operands: &'a [[usize; 4]],
    /// The operands that the kernel gathers, on all elements.
    pub(super) gathered: &'a [(usize, Table)],
    pub(super) prepared: Option<&'a Prepared>,
    pub(super) wanted_outputs: u32,
}

impl<'a> Chunk<'a> {
    /// All that the field is evaluated on.
    #[inline]
    pub fn elements(&self) -> &'a Elements<'a> {
        self.elements
    }

    /// Which of those it has: the one `at` is the element `range().start + at`.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether anything reads the node's output of that number. A costly one can be left at zero if not.
    #[inline]
    pub fn is_wanted(&self, output: usize) -> bool {
        self.wanted_outputs >> output & 1 == 1
    }

    /// One of the node's inputs on these elements.
    ///
    /// # Panics
    /// If that is no input of this node, or the kernel gathers it: use [`read_at`](Self::read_at) then.
    #[inline]
    pub fn read<T>(&self, input: &FieldInput<T>) -> Column<'a, T> {
        let operand = input.operand();
        assert!(self.gathered.iter().all(|(own, _)| *own != operand), "an input that is gathered is read by `read_at`");
        let lanes = self.operands[operand];
        Column {
            channels: lanes.map(|lane| &self.lanes[lane]),
            residuals: self.residuals[lanes[0]].as_deref(),
            value: PhantomData,
        }
    }

    /// The same for a matrix, as a function of `at`.
    pub fn read_matrices(&self, input: &FieldInput<DAffine3>) -> impl Fn(usize) -> Affine3A + use<'a> {
        let lanes = &self.lanes[self.operands[input.operand()][0]..];
        let lanes = lanes.first_chunk::<{ super::MATRIX_LANES }>().expect("a matrix has all its lanes");
        let column =
            move |first: usize, at: usize| Vec3A::new(lanes[first][at], lanes[first + 1][at], lanes[first + 2][at]);
        #[inline(always)]
        move |at| Affine3A::from_cols(column(0, at), column(3, at), column(6, at), column(9, at))
    }

    /// An input that the kernel [gathers](super::Kernel::gathering), on any of all the elements.
    ///
    /// # Panics
    /// If the kernel does not gather that input, or there is no such element.
    #[inline]
    pub fn read_at<T: FieldType>(&self, input: &FieldInput<T>, element: usize) -> T::Element {
        T::element(table_of(self.gathered, input.operand()).sample(element))
    }

    /// How many elements that input was gathered on.
    pub fn gathered_count<T>(&self, input: &FieldInput<T>) -> usize {
        table_of(self.gathered, input.operand()).len()
    }
}

/// One input on the elements of a chunk.
pub struct Column<'a, T> {
    channels: [&'a Lane; 4],
    residuals: Option<&'a [i64; LANE]>,
    value: PhantomData<fn() -> T>,
}

impl<'a, T> Column<'a, T> {
    /// Its value on one element.
    #[inline(always)]
    pub fn get(&self, at: usize) -> T::Element
    where
        T: FieldType,
    {
        T::element(self.sample(at))
    }

    /// The same, whatever its type. A Float is exact here if it is a whole number.
    #[inline(always)]
    pub fn sample(&self, at: usize) -> Sample {
        let [x, y, z, w] = self.channels;
        Sample { channels: Vec4::new(x[at], y[at], z[at], w[at]), residual: self.residuals.map_or(0, |own| own[at]) }
    }

    /// Each of its channels on all elements, for a loop that takes vector instructions. A number is in all four.
    pub fn lanes(&self) -> [&'a Lane; 4] {
        self.channels
    }

    /// Whether its [`lanes`](Self::lanes) lack nothing, since it has no whole number that is too large for them.
    pub fn fits_lanes(&self) -> bool {
        self.residuals.is_none()
    }
}
