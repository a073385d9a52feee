# Values that several templates draw from. No twin may draw the answer of its own public case.
cities:
  [London, Berlin, Prague, Athens, Warsaw, Budapest, Copenhagen, Stockholm, Brussels, Barcelona, Milan, Munich, Zurich,
   Edinburgh, Hamburg, Marseille, Boston, Denver, Miami, Houston, Atlanta, Montreal, Vancouver, Calgary, Bangkok, Osaka,
   Seoul, Manila, Jakarta, Dubai, Cairo, Lagos, Sydney, Auckland, Lima, Shanghai]
cool_cities: [Stockholm, Copenhagen, Edinburgh, Reykjavik, Tallinn, Riga, Bergen, Montreal, Warsaw, Calgary, Hamburg, Glasgow]
us_cities: [Boston, Denver, Miami, Houston, Atlanta, Dallas, Seattle, Detroit, Phoenix, Orlando, Nashville, Philadelphia]

# Cities that name their own time zone.
zone_cities: |
  name | zone
  London | Europe/London
  Paris | Europe/Paris
  Berlin | Europe/Berlin
  Madrid | Europe/Madrid
  Rome | Europe/Rome
  Athens | Europe/Athens
  Lisbon | Europe/Lisbon
  Vienna | Europe/Vienna
  Seoul | Asia/Seoul
  Bangkok | Asia/Bangkok
  Dubai | Asia/Dubai
  Singapore | Asia/Singapore
  Shanghai | Asia/Shanghai
  Sydney | Australia/Sydney
  Chicago | America/Chicago
  Toronto | America/Toronto
  Denver | America/Denver
  Nairobi | Africa/Nairobi

ru_cities: |
  name | nom | where | gen
  Voronezh | Воронеж | в Воронеже | Воронежа
  Krasnodar | Краснодар | в Краснодаре | Краснодара
  Yaroslavl | Ярославль | в Ярославле | Ярославля
  Murmansk | Мурманск | в Мурманске | Мурманска
  Smolensk | Смоленск | в Смоленске | Смоленска
  Omsk | Омск | в Омске | Омска
  Tomsk | Томск | в Томске | Томска
  Irkutsk | Иркутск | в Иркутске | Иркутска
  Volgograd | Волгоград | в Волгограде | Волгограда
  Saratov | Саратов | в Саратове | Саратова
  Chelyabinsk | Челябинск | в Челябинске | Челябинска
  Khabarovsk | Хабаровск | в Хабаровске | Хабаровска
  Kaliningrad | Калининград | в Калининграде | Калининграда
  Orenburg | Оренбург | в Оренбурге | Оренбурга
  Perm | Пермь | в Перми | Перми
  Tyumen | Тюмень | в Тюмени | Тюмени
  Pskov | Псков | в Пскове | Пскова

ru_capitals: |
  name | where | zone
  Tbilisi | в Тбилиси | Asia/Tbilisi
  Baku | в Баку | Asia/Baku
  Tashkent | в Ташкенте | Asia/Tashkent
  Bishkek | в Бишкеке | Asia/Bishkek
  Riga | в Риге | Europe/Riga
  Belgrade | в Белграде | Europe/Belgrade
  Prague | в Праге | Europe/Prague
  Berlin | в Берлине | Europe/Berlin
  Warsaw | в Варшаве | Europe/Warsaw
  Vilnius | в Вильнюсе | Europe/Vilnius
  Paris | в Париже | Europe/Paris
  London | в Лондоне | Europe/London

languages: |
  code | name
  fr | French
  es | Spanish
  pt | Portuguese
  ru | Russian
  tr | Turkish
  ar | Arabic
  el | Greek
  sv | Swedish
  nl | Dutch
  hi | Hindi
  th | Thai
  cs | Czech
  da | Danish
  vi | Vietnamese

ru_languages: |
  code | name | adverb
  fr | французский | по-французски
  es | испанский | по-испански
  de | немецкий | по-немецки
  it | итальянский | по-итальянски
  ja | японский | по-японски
  ko | корейский | по-корейски
  pl | польский | по-польски
  el | греческий | по-гречески
  ar | арабский | по-арабски
  fi | финский | по-фински

phrases:
  [the door is open, we arrive on Monday, my phone is broken, I have lost my ticket, the soup is too hot,
   the meeting starts at noon, please close the window, I would like some water, the shop is around the corner,
   we need two more chairs, my train leaves soon, I do not eat meat, the room is very cold, I am looking for the station,
   the bill is on the table, our flight was delayed]

ru_phrases:
  [мы приедем завтра, я потерял билет, здесь очень холодно, закройте окно, мне нужен врач, я не ем мясо, принесите меню,
   поезд уже ушёл, у меня сел телефон, мы ищем вокзал, дверь открыта, встреча начнётся в полдень, дайте стакан воды]

# `rate` is per US dollar, and only makes a history's made-up results plausible.
currencies: |
  code | name | rate
  USD | US dollars | 1
  EUR | euros | 0.92
  GBP | British pounds | 0.79
  JPY | Japanese yen | 151
  CHF | Swiss francs | 0.88
  CAD | Canadian dollars | 1.37
  AUD | Australian dollars | 1.52
  CNY | Chinese yuan | 7.2
  INR | Indian rupees | 84
  MXN | Mexican pesos | 18.5
  SEK | Swedish kronor | 10.6
  DKK | Danish kroner | 6.9
  SGD | Singapore dollars | 1.34

ru_currencies: |
  code | forms | where | many
  USD | доллар США/доллара США/долларов США | в долларах США | долларов США
  EUR | евро/евро/евро | в евро | евро
  CNY | юань/юаня/юаней | в юанях | юаней
  KZT | тенге/тенге/тенге | в тенге | тенге
  JPY | иена/иены/иен | в иенах | японских иен
  CHF | швейцарский франк/швейцарских франка/швейцарских франков | в швейцарских франках | швейцарских франков
  GBP | фунт стерлингов/фунта стерлингов/фунтов стерлингов | в фунтах стерлингов | фунтов стерлингов
  INR | индийская рупия/индийские рупии/индийских рупий | в индийских рупиях | индийских рупий

dishes: [tea, noodles, bread, potatoes, cookies, soup, beans, muffins, pizza, broccoli, dumplings, porridge, fish, lentils]
women: [Maya, Elena, Sofia, Hannah, Aisha, Laura, Nina, Grace]
men: [Daniel, Marco, Omar, Peter, Lucas, Ben, Victor, Sam]
weekdays: [Monday, Tuesday, Wednesday, Thursday, Saturday, Sunday]
