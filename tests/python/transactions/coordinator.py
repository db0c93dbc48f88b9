"""The program behind `helpers.Coordinator`. It takes the connection strings of a log and a bank."""

import sys

import forebay

if __name__ == "__main__":
    log, *servers = sys.argv[1:]
    forebay.configure_transactions(log=log, recovery_interval="off")
    pools = [forebay.Pool(server, transactions="xa", max_size=1) for server in servers]
    try:
        with forebay.transaction():
            for pool, amount in zip(pools, (-10, 10), strict=True):
                with pool.acquire() as conn:
                    conn.execute("update accounts set balance = balance + ? where id = 0", amount)
            print("ready", flush=True)
            input()
        print("committed", flush=True)
    except forebay.Error as error:
        print(type(error).__name__, flush=True)
    input()
