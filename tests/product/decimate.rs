//! Decimate.
