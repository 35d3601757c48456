use typed_table::prelude::*;

#[derive(Table)]
struct Visit {
    from: std::net::IpAddr,
}

fn main() {}
