- id: en-web-search-01
  difficulty: easy
  draw:
    topic: [Mars rover, Artemis mission, Tour de France, Venice Biennale, solar eclipse, electric car, Hubble telescope]
    tail: [latest news, recent photos, new videos, updates this week]
  user: |
    Do a web search for "<topic> <tail>".
    Search [online|the internet] for "<topic> <tail>".
    Please run a web search for "<topic> <tail>".
  arguments: {query: <topic> <tail>}
- id: en-web-search-02
  difficulty: easy
  tools: [calculator, web_search]
  draw:
    query: [tomato leaves turning yellow, washing machine smells like eggs, laptop fan making clicking noise,
            bread dough not rising, cat drinking more than usual, bike brakes squeal when wet, fridge leaking water inside,
            phone battery drains overnight, orchid roots turning brown, coffee tastes sour at home]
  user: |
    Look online for "<query>".
    Can you look up "<query>" on the web?
    Check the internet for "<query>".
  arguments: {query: <query>}
- id: en-web-search-03
  difficulty: easy
  draw:
    thing: [cheap hostels, ferry routes, jazz festivals, cycling tours, street markets, camping sites]
    place: [Portugal, Scotland, Japan, Canada, Norway, Croatia]
  user: |
    Could you google "<thing> in <place>"?
    Please google "<thing> in <place>".
    Do me a favour and google "<thing> in <place>".
  arguments: {query: <thing> in <place>}
- id: en-web-search-04
  difficulty: medium
  draw:
    error: [segmentation fault core dumped, maximum call stack size exceeded, address already in use on port 8080,
            no space left on device, process finished with exit code 137, connection reset by peer,
            undefined reference to main, request failed with status code 502]
  user: |
    My program stops with "<error>". Look that exact message up on the web.
    I keep getting "<error>" in the terminal. Search for it word for word.
    The logs are full of "<error>". Do a search for precisely that text.
  arguments: {query: <error>}
- id: en-web-search-05
  difficulty: medium
  draw: {city: cities, subject: [weather history, weather archive, temperature records, weather statistics], year: 1921..1988}
  user: |
    For a school project, run a search for "<city> <subject> <year>" and tell me what you find.
    I'm researching an article. Try the query "<city> <subject> <year>" and see what it brings up.
    This is for my thesis. Put "<city> <subject> <year>" into a search and show me the results.
  arguments: {query: <city> <subject> <year>}
- id: en-web-search-06
  difficulty: medium
  draw:
    query: ["C# async/await vs Task.Run", "Python __init__ vs __new__", "Rust Vec::new vs with_capacity",
            "C++ std::map insert vs emplace", "git reset --soft vs --hard", "Node.js fs.readFile vs createReadStream",
            "Java String.equals vs ==", "C++ std::move vs std::forward"]
  user: |
    What comes up online for the exact phrase "<query>"?
    What would a search for precisely "<query>" find?
    I wonder what the web has for these exact words: "<query>".
  arguments: {query: <query>}
- id: en-web-search-07
  difficulty: hard
  draw:
    goods: |
      before | old | new | after
      cheap | electric | acoustic | guitars
      best | Thai | Greek | restaurants
      used | office | garden | chairs
      weekend | pottery | cooking | classes
      local | tennis | chess | clubs
      vintage | leather | denim | jackets
    old: cities
    new: cities
  user: |
    Look up "<goods.before> <goods.old> <goods.after> <old>". No, hold on: put "<goods.new>" in place of "<goods.old>" and change the city to <new>. Keep the other words.
    Run a search for "<goods.before> <goods.old> <goods.after> <old>". On second thought, replace "<goods.old>" with "<goods.new>" and the city with <new>, everything else unchanged.
    Google "<goods.before> <goods.old> <goods.after> <old>". Wait, the city should be <new>, and "<goods.old>" should be "<goods.new>". Don't touch the rest.
  arguments: {query: <goods.before> <goods.new> <goods.after> <new>}
- id: en-web-search-08
  difficulty: hard
  draw:
    n: 15..95 by 5
    city: cities
    wanted: [convert <n> miles to km, convert <n> pounds to yen, weather in <city> today, what time is it in <city>]
    done: [translate goodbye into Spanish, set a timer for 5 minutes, calculate 12 times 14, translate thanks into German]
  user: |
    For an SEO report I have two keywords to check, "<wanted>" and "<done>". The latter is done already, so search for the remaining one.
    I need the search results for "<done>" and for "<wanted>". A colleague covered the first, so just do the other.
    We advertise on two queries, "<wanted>" and "<done>". I've already seen the results page for the second. Search the one I haven't seen.
  arguments: {query: <wanted>}

- id: ru-web-search-01
  difficulty: easy
  draw: {city: ru_cities, topic: [расписание автобусов до, билеты на поезд до, как доехать до, афиша театров, новости]}
  user: |
    Поищи в интернете «<topic> <city.gen>».
    [Найди|Поищи] в сети «<topic> <city.gen>».
    Сделай поиск по запросу «<topic> <city.gen>».
  arguments: {query: <topic> <city.gen>}
- id: ru-web-search-02
  difficulty: easy
  draw:
    query: [как отстирать пятно от кофе, почему желтеют листья у огурцов, когда обрезать яблони весной,
            чем отмыть духовку от жира, как выбрать зимние шины, почему скрипит ламинат, как хранить морковь зимой,
            что посадить после картошки]
  user: |
    Погугли «<query>»
    Погугли-ка [мне |]«<query>»
    Забей в гугл «<query>»
  arguments: {query: <query>}
- id: ru-web-search-03
  difficulty: medium
  draw:
    line: [у природы нет плохой погоды, а снег идёт а снег идёт, есть только миг между прошлым и будущим,
           пять минут пять минут, я спросил у ясеня, ой мороз мороз не морозь меня, а за окном то дождь то снег]
  user: |
    Крутится в голове песня, а название забыл. Поищи в интернете строку «<line>», ровно так.
    Хочу узнать, откуда эти слова. Введи в поисковик «<line>», ничего не меняя.
    По радио услышала «<line>». Загугли именно эту фразу, дословно.
  arguments: {query: <line>}
- id: ru-web-search-04
  difficulty: hard
  draw:
    service: [установка пластиковых окон, курсы английского языка, доставка готовой еды, аренда легковых машин,
              чистка мягкой мебели]
    city: ru_cities
    old: [дёшево, срочно, скидки, акция]
    new: [рейтинг, форум, цены, адреса]
  user: |
    Искал «<service> <city.nom> <old>» — ничего толкового. Повтори поиск, но вместо последнего слова напиши «<new>».
    Запрос «<service> <city.nom> <old>» выдаёт ерунду. Замени в нём последнее слово на «<new>» и поищи заново.
    Поищи «<service> <city.nom> <old>»… хотя нет, слово в самом конце убери и допиши туда «<new>».
  arguments: {query: <service> <city.nom> <new>}
