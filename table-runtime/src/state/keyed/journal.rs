//! Rows that are only ever added at the end, and forgotten from the start. They lie side by side in
//! pages, so that a row costs no allocation.

use std::collections::VecDeque;
use std::ops::Range;

use table_core::Value;
use table_core::persist::Persist;

const PAGE_ROWS: usize = 1024;

/// Rows are numbered from [`PAGE_ROWS`] on, so that this is before all.
pub const NO_ROW: usize = 0;

/// Each row has a time, and a word that its owner may change.
pub struct Journal<R: Value> {
    pages: VecDeque<Page<R>>,
    /// The number of the first row that is held, and that of the next to come.
    start: usize,
    end: usize,
    spare: Option<Page<R>>,
    /// The size of all pages but the last.
    full_bytes: usize,
}

struct Page<R: Value> {
    rows: Vec<R::Slim>,
    words: Vec<u64>,
    texts: String,
    /// Where the texts of each row start, if rows have any.
    offsets: Vec<usize>,
    latest: i64,
}

impl<R: Value> Default for Journal<R> {
    fn default() -> Self {
        Self {
            pages: VecDeque::new(),
            start: PAGE_ROWS,
            end: PAGE_ROWS,
            spare: None,
            full_bytes: 0,
        }
    }
}

impl<R: Value> Journal<R> {
    /// The numbers of the rows that are held.
    #[inline(always)]
    pub fn numbers(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether the row of this number has not been forgotten.
    #[inline(always)]
    pub fn holds(&self, number: usize) -> bool {
        number >= self.start
    }

    #[inline(always)]
    pub fn push(&mut self, row: R::Ref<'_>, word: u64, time: i64) {
        if self.end.is_multiple_of(PAGE_ROWS) {
            self.add_page();
        }
        let page = self.pages.back_mut().expect("a page has been added");
        if R::HAS_TEXT {
            page.offsets.push(page.texts.len());
        }
        page.rows.push(R::pack(row, &mut |text| page.texts.push_str(text)));
        page.words.push(word);
        page.latest = page.latest.max(time);
        self.end += 1;
    }

    /// The first page grows as it is filled, and a later one starts with the size of the one before.
    #[cold]
    fn add_page(&mut self) {
        let (rows, offsets, bytes) = self.pages.back_mut().map_or((0, 0, 0), |last| {
            last.texts.shrink_to(last.texts.len() + last.texts.len() / 8);
            self.full_bytes += last.heap_size();
            (PAGE_ROWS, last.offsets.len(), last.texts.len() + last.texts.len() / 16)
        });
        let mut page = self.spare.take().unwrap_or_else(|| Page {
            rows: Vec::with_capacity(rows),
            words: Vec::with_capacity(rows),
            texts: String::with_capacity(bytes),
            offsets: Vec::with_capacity(offsets),
            latest: i64::MIN,
        });
        page.rows.clear();
        page.words.clear();
        page.texts.clear();
        page.offsets.clear();
        page.latest = i64::MIN;
        self.pages.push_back(page);
    }

    #[inline(always)]
    fn page_of(&self, number: usize) -> &Page<R> {
        &self.pages[(number - self.start) / PAGE_ROWS]
    }

    #[inline(always)]
    pub fn word(&self, number: usize) -> u64 {
        self.page_of(number).words[number % PAGE_ROWS]
    }

    #[inline(always)]
    pub fn word_mut(&mut self, number: usize) -> &mut u64 {
        &mut self.pages[(number - self.start) / PAGE_ROWS].words[number % PAGE_ROWS]
    }

    /// Adds the numbers of the rows from `first` on that have this word, from the last to the first.
    pub fn search(&self, first: usize, word: u64, found: &mut Vec<usize>) {
        for (index, page) in
            self.pages.iter().enumerate().skip((first - self.start) / PAGE_ROWS).rev()
        {
            let start = self.start + index * PAGE_ROWS;
            let skipped = first.saturating_sub(start);
            if page.words[skipped..].contains(&word) {
                let places = (skipped..page.words.len()).rev().filter(|&at| page.words[at] == word);
                found.extend(places.map(|at| start + at));
            }
        }
    }

    #[inline(always)]
    pub fn row(&self, number: usize) -> R::Ref<'_> {
        let (page, at) = (self.page_of(number), number % PAGE_ROWS);
        let mut texts = if R::HAS_TEXT { &page.texts[page.offsets[at]..] } else { "" };
        R::unpack(&page.rows[at], &mut texts)
    }

    /// The latest time in the page of this row.
    pub fn latest_near(&self, number: usize) -> i64 {
        self.page_of(number).latest
    }

    /// Forgets the full pages at the start that have no later time than this. Returns whether there were any.
    #[inline]
    pub fn forget_until(&mut self, time: i64) -> bool {
        let before = self.start;
        while self.len() >= PAGE_ROWS
            && let Some(page) = self.pages.pop_front_if(|page| page.latest <= time)
        {
            self.full_bytes -= if self.pages.is_empty() { 0 } else { page.heap_size() };
            (self.spare, self.start) = (Some(page), self.start + PAGE_ROWS);
        }
        self.start > before
    }

    /// The latest time of all its rows.
    pub fn latest(&self) -> i64 {
        self.pages.iter().fold(i64::MIN, |latest, page| latest.max(page.latest))
    }

    pub fn heap_size(&self) -> usize {
        self.full_bytes + self.pages.back().map_or(0, Page::heap_size)
    }
}

impl<R: Value> Page<R> {
    fn heap_size(&self) -> usize {
        self.rows.heap_size()
            + self.words.heap_size()
            + self.texts.heap_size()
            + self.offsets.heap_size()
    }
}
