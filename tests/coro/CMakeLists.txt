tickwork_tests(coro tickwork::coro)
