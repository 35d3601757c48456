//! Maps memory ahead of its use. Page faults would otherwise take most of the time of a large restore.

/// Has another thread map this memory, which is about to be filled, in huge pages. It is only advice.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn prefault<T>(memory: &mut [T]) {
    use std::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;
    const MADV_POPULATE_WRITE: c_int = 23;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
    }
    let advise = |start: usize, length, advice| {
        // SAFETY: neither advice changes the contents or the protection of any memory, so it does no harm even
        // if the range has been freed by now.
        unsafe { madvise(std::ptr::without_provenance_mut(start), length, advice) == 0 }
    };

    let first = memory.as_ptr().addr();
    let start = first.next_multiple_of(HUGE_PAGE);
    let end = (first + size_of_val(memory)) / HUGE_PAGE * HUGE_PAGE;
    if start >= end {
        return;
    }
    advise(start, end - start, MADV_HUGEPAGE);
    // From the end, to meet the writer halfway, and by the page, since each call holds a lock of the process.
    let mut pages = (start..end).step_by(HUGE_PAGE).rev();
    let populate = move || pages.all(|page| advise(page, HUGE_PAGE, MADV_POPULATE_WRITE));
    let _ = std::thread::Builder::new().name("typed-table-prefault".to_owned()).spawn(populate);
}

#[cfg(not(target_os = "linux"))]
pub fn prefault<T>(_: &mut [T]) {}
