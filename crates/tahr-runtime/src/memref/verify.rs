//! Compares two memrefs, for programs that check their own results.

use super::View;
use crate::element::Element;
use crate::stdio::Stream;

const MOST_DIFFERENCES_SHOWN: i64 = 10;

/// The number of elements that differ, or -1 if the layouts do. Details go to standard error.
pub(super) fn count_differences<T: Element>(actual: &View<T>, expected: &View<T>) -> i64 {
    if actual.layout() != expected.layout() {
        Stream::Error.write(format!("{actual}{expected}"));
        return -1;
    }
    let mut count = 0;
    for ((offset, actual), (_, expected)) in actual.elements().zip(expected.elements()) {
        if actual.matches(expected) {
            continue;
        }
        count += 1;
        if count <= MOST_DIFFERENCES_SHOWN {
            actual.print(Stream::Error);
            Stream::Error.write(" != ");
            expected.print(Stream::Error);
            Stream::Error.write(format!(" offset = {offset}\n"));
        }
    }
    count
}
