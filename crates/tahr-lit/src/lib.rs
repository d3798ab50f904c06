//! Golden tests in the style of lit and FileCheck.
