//! Long lists of tables, as generated code.

use typed_table::prelude::*;

use crate::support::printed;

#[test]
fn twenty_joins_in_a_scattered_order_are_all_hashed() {
    let query = sql!(
        "SELECT a.k, u.next
         FROM t a, t c, t e, t g, t i, t k, t m, t o, t q, t s, t u,
              t b, t d, t f, t h, t j, t l, t n, t p, t r, t t
         WHERE a.next = b.k AND b.next = c.k AND c.next = d.k AND d.next = e.k AND e.next = f.k
           AND f.next = g.k AND g.next = h.k AND h.next = i.k AND i.next = j.k AND j.next = k.k
           AND k.next = l.k AND l.next = m.k AND m.next = n.k AND n.next = o.k AND o.next = p.k
           AND p.next = q.k AND q.next = r.k AND r.next = s.k AND s.next = t.k AND t.next = u.k",
        t(k, next): (i32, i32) = (0..22).map(|k| (k, k + 1)).collect::<Vec<_>>(),
    );
    assert_eq!(query.explain().matches("HashJoin").count(), 20, "{query:?}");
    assert_eq!(printed(query), ["+I[0, 21]", "+I[1, 22]"]);
}
