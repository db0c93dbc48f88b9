"""Eight threads share an SQLite database: with a pool, then with a connect for each request."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import forebay

THREADS = 8
REQUESTS_PER_THREAD = 1_000
PRODUCTS = 100
ORDER_EVERY = 50  # the other requests only read


def price_of(product: int) -> int:
    return 100 + 5 * product


def stock_the_shop(pool: forebay.Pool) -> None:
    with pool.acquire() as conn:  # commits at the end of the block, then returns the connection
        conn.execute("create table products (id integer primary key, price integer)")
        conn.execute("create table orders (product integer, paid integer)")
        for product in range(PRODUCTS):
            conn.execute("insert into products values (?, ?)", (product, price_of(product)))


def serve_customer(pool: forebay.Pool, pooled: bool) -> int:
    """Looks up prices, and orders now and then. Gives the amount spent."""
    spent = 0
    for request in range(REQUESTS_PER_THREAD):
        product = request % PRODUCTS
        conn = pool.acquire()
        if request % ORDER_EVERY == 0:
            conn.execute("insert into orders values (?, ?)", (product, price_of(product)))
            conn.commit()
            spent += price_of(product)
        else:
            row = conn.execute("select price from products where id = ?", (product,)).fetchone()
            if row is None or row[0] != price_of(product):
                raise SystemExit(f"wrong price for product {product}: {row}")
        if pooled:
            conn.close()
        else:
            conn.discard()  # really closes it, so the next request has to connect
    return spent


def run_shop(database: Path, pooled: bool) -> float:
    """Prints a line of figures, and gives the requests served each second."""
    connection_string = f"DRIVER=SQLite3;DATABASE={database}"
    with forebay.Pool(connection_string, min_size=0, max_size=THREADS) as pool:
        stock_the_shop(pool)
        opened_before = pool.stats().opened
        started = time.perf_counter()
        with ThreadPoolExecutor(THREADS) as threads:
            spent = sum(threads.map(lambda _: serve_customer(pool, pooled), range(THREADS)))
        rate = THREADS * REQUESTS_PER_THREAD / (time.perf_counter() - started)
        opened = pool.stats().opened - opened_before
        with pool.acquire() as conn:
            takings = conn.execute("select sum(paid) from orders").fetchall()[0][0]
    if takings != spent:
        raise SystemExit(f"customers spent {spent}, but the orders add up to {takings}")
    print(f"{'pooled' if pooled else 'unpooled':<10}{rate:>12,.0f}{opened:>22,}")
    return rate


def main() -> None:
    requests = THREADS * REQUESTS_PER_THREAD
    print(f"{requests:,} requests on {THREADS} threads; 1 in {ORDER_EVERY} writes and commits.\n")
    print(f"{'':<10}{'requests/s':>12}{'connections opened':>22}")
    with tempfile.TemporaryDirectory() as folder:
        pooled = run_shop(Path(folder, "pooled.db"), pooled=True)
        unpooled = run_shop(Path(folder, "unpooled.db"), pooled=False)
    print(f"\nPooled ran at {pooled / unpooled:.1f}x the rate. Every price and total was right.")


if __name__ == "__main__":
    main()
