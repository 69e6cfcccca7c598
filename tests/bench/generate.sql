-- A shop's events, and the prices of its products over time. `scaled(n)` is n times the scale, and `draw(row, stream)`
-- a pseudo-random UInt64; whatever runs this file defines both.

-- load: events
WITH draw(number, 1) % (1 + draw(number, 2) % scaled(400000)) AS user, draw(number, 3) AS a, draw(number, 4) AS b
SELECT
    toDateTime('2024-01-01 00:00:00', 'UTC') + intDiv(number * 15552000, scaled(5000000)),
    user,
    a % (1 + b % 20000),
    ['view', 'view', 'view', 'view', 'search', 'search', 'cart', 'buy'][1 + intDiv(a, 65536) % 8],
    ['DE', 'US', 'FR', 'JP', 'BR', 'IN', 'GB', 'ES', 'PL', 'KR', 'MX', 'SE'][1 + user % 12],
    if(b % 5 = 0, NULL, toDecimal64(intDiv(b, 16) % 50000, 2) / 100),
    if(a % 7 = 0, NULL, toInt32(intDiv(b, 4096) % (1 + intDiv(a, 8) % 9000))),
    (intDiv(b, 256) % 1000000) / 1024,
    arrayMap(i -> (intDiv(a, 1 + i * 977) % (1 + b % 500)), range(intDiv(a, 32) % 6)),
    concat('https://', ['shop', 'm', 'www'][1 + a % 3], '.example', toString(b % 40), '.org/item/',
           toString(a % (1 + b % 20000)), '?ref=', toString(intDiv(a, 128) % 50)),
    concat('{"plan":"', ['free', 'team', 'firm'][1 + user % 3], '","version":', toString(b % 30), ',"screen":{"width":',
           toString(320 + a % 1600), '},"session":"', hex(draw(intDiv(number, 4), 5)), '"}')
FROM numbers(scaled(5000000));

-- load: prices
SELECT number % 20000, toDateTime('2024-01-01 00:00:00', 'UTC') + intDiv(number * 15552000, scaled(1000000)),
    toDecimal64(draw(number, 6) % 50000, 2) / 100
FROM numbers(scaled(1000000));

-- load: daily
SELECT toDate('2024-01-01') + number % 96, draw(number, 7) % 1000, draw(number, 8) % 100 FROM numbers(scaled(300000));
