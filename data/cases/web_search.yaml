# Queries are compared as text, so every utterance quotes its query.
- id: en-web-search-01
  difficulty: easy
  user: Search the web for "James Webb telescope latest images".
  arguments: {query: James Webb telescope latest images}
- id: en-web-search-02
  difficulty: easy
  tools: [calculator, web_search]
  user: Look up "sourdough starter smells like acetone" online.
  arguments: {query: sourdough starter smells like acetone}
- id: en-web-search-03
  difficulty: easy
  user: Google "night trains in Europe" for me, please.
  arguments: {query: night trains in Europe}
- id: en-web-search-04
  difficulty: medium
  user: My build keeps failing with "linker command failed with exit code 1". Search for exactly that message.
  arguments: {query: linker command failed with exit code 1}
- id: en-web-search-05
  difficulty: medium
  user: I'm writing an essay on climate. Run the query "Berlin weather records 1947" and see what comes up.
  arguments: {query: Berlin weather records 1947}
- id: en-web-search-06
  difficulty: medium
  user: What does the internet turn up for the exact words "C++ std::vector reserve vs resize"?
  arguments: {query: "C++ std::vector reserve vs resize"}
- id: en-web-search-07
  difficulty: hard
  user: >-
    Search for "used road bikes Bristol". Actually, swap "road" for "gravel" and the city for Leeds, and leave
    the rest as it is.
  arguments: {query: used gravel bikes Leeds}
- id: en-web-search-08
  difficulty: hard
  user: >-
    I'm checking where our site ranks for two phrases, "convert 100 euros to dollars" and "translate hello into
    French". I did the second one myself, so run the search for the other.
  arguments: {query: convert 100 euros to dollars}

- id: ru-web-search-01
  difficulty: easy
  user: Найди в интернете «расписание электричек до Твери».
  arguments: {query: расписание электричек до Твери}
- id: ru-web-search-02
  difficulty: easy
  user: Загугли «чем подкормить томаты в теплице»
  arguments: {query: чем подкормить томаты в теплице}
- id: ru-web-search-03
  difficulty: medium
  user: Не помню, кто это поёт. Вбей в поиск строчку «главней всего погода в доме», слово в слово.
  arguments: {query: главней всего погода в доме}
- id: ru-web-search-04
  difficulty: hard
  user: >-
    По запросу «ремонт стиральных машин Пермь недорого» одна реклама. Поищи ещё раз, только последнее слово
    выкинь, а на его место поставь «отзывы».
  arguments: {query: ремонт стиральных машин Пермь отзывы}
