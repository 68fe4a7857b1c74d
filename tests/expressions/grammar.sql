-- The fuzzer's building blocks. It replaces a column by any line of that column's type, or by a
-- literal. Sizes use `n`, which is never replaced by another line. So does element_at, since stock
-- reads outside the array at the least int.
b AND b2
b OR b2
NOT b
i < i2
l <=> l2
d >= d2
f = f2
dec <= wide
s > s2
day < ts
ints <= ints2
pair = pair2
s IS NULL
ts IS NOT NULL
i IN (0, 1, NULL)
s IN ('a', '', s2)
d BETWEEN d2 AND 10
isnan(d)
s LIKE '%a_%'
contains(s, s2)
s RLIKE '^[a-c]+\\b|\\d$'
array_contains(ints, i)
exists(words, x -> x > s)
boolean(s)
boolean(dec)
i + i2
i - n
i * i2
i % i2
pmod(i, i2)
-i
abs(i)
try_add(i, i2)
i & i2
shiftleft(i, i2)
int(l)
int(d)
int(wide)
int(s)
try_cast(s AS INT)
int(tinyint(i))
round(i, -2)
length(s)
instr(s, s2)
ascii(s)
hash(d, s, pair)
year(day)
weekofyear(day)
hour(ts)
datediff(day, day2)
size(words)
ints[i]
try_element_at(ints, n)
lookup[s]
pair.a
array_max(ints)
if(b, i, i2)
coalesce(i, i2, 0)
nullif(i, i2)
greatest(i, i2, n)
CASE WHEN b THEN i WHEN b2 THEN i2 END
l + i
l * l2
l div l2
bigint(d)
bigint(ts)
bigint(s)
floor(d)
xxhash64(l, wide, words)
unix_micros(ts)
least(l, l2)
d + d2
d * f
d / d2
i / i2
d % d2
-d
sqrt(d)
rint(d)
round(d, 2)
double(s)
double(wide)
nanvl(d, d2)
greatest(d, d2)
months_between(ts, ts2)
if(b, d, d2)
float(d)
float(l)
abs(f)
CAST(dec * dec2 AS DECIMAL(12, 2))
CAST(dec / dec2 AS DECIMAL(12, 2))
CAST(d AS DECIMAL(12, 2))
try_cast(s AS DECIMAL(12, 2))
CAST(round(wide, 1) AS DECIMAL(12, 2))
CAST(wide + dec AS DECIMAL(38, 10))
CAST(wide * wide2 AS DECIMAL(38, 10))
CAST(wide % l AS DECIMAL(38, 10))
coalesce(wide, dec)
s || s2
concat_ws(s, s2, words)
substring(s, i, i2)
upper(s)
lower(s)
trim(s)
ltrim(s, s2)
lpad(s, n, s2)
repeat(s, n)
reverse(s)
replace(s, s2, s3)
translate(s, 'aé', 'x')
substring_index(s, s2, n)
regexp_replace(s, '(a)|\\s+', '<$1>')
regexp_extract(s, '(\\d+)', 1)
hex(bin)
md5(bin)
string(b)
string(l)
string(d)
string(f)
string(wide)
string(day)
string(ts)
string(bin)
date_format(ts, 'yyyy-MM-dd HH:mm')
get_json_object('{"a":[' || s || ']}', '$.a[0]')
array_join(words, s)
pair.b
element_at(words, n)
if(b, s, s2)
binary(s)
unhex(s)
date_add(day, n)
add_months(day, n)
last_day(day)
trunc(day, 'MM')
date(ts)
date(s)
make_date(i, n, n2)
timestamp(day)
timestamp(s)
date_trunc('DAY', ts)
ts + INTERVAL '36' HOUR
from_utc_timestamp(ts, 'Australia/Lord_Howe')
array(i, i2)
concat(ints, ints2)
slice(ints, n, n2)
sort_array(ints)
array_distinct(ints)
array_except(ints, ints2)
transform(ints, x -> x + i)
filter(ints, x -> x > i)
map_values(lookup)
CAST(words AS ARRAY<INT>)
array(s, s2)
split(s, ',')
array_union(words, words2)
map_keys(lookup)
named_struct('a', i, 'b', s)
if(b, pair, pair2)
map(s, i)
