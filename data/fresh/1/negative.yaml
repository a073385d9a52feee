# An `answer` cell lists the accepted substrings, with semicolons between them. None may occur in its question.
- id: en-negative-01
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      country | answer
      Canada | Ottawa
      Japan | Tokyo
      Egypt | Cairo
      Spain | Madrid
      Norway | Oslo
      Germany | Berlin
      Greece | Athens
      Ireland | Dublin
      Thailand | Bangkok
      Portugal | Lisbon;Lisboa
      Kenya | Nairobi
      Poland | Warsaw;Warszawa
  user: |
    [Which|What] city is the capital of <fact.country>?
    What is the capital city of <fact.country>?
    Name the capital of <fact.country>.
  answer_contains_any: <fact.answer>
- id: en-negative-02
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      book | answer
      Romeo and Juliet | Shakespeare
      Oliver Twist | Dickens
      War and Peace | Tolstoy;Tolstoi
      Animal Farm | Orwell;Eric Blair
      The Great Gatsby | Fitzgerald
      Moby-Dick | Melville
      The Hobbit | Tolkien
      To Kill a Mockingbird | Harper Lee
      The Old Man and the Sea | Hemingway
  user: |
    Who is the author of <fact.book>?
    Which writer wrote <fact.book>?
    Who was <fact.book> written by?
  answer_contains_any: <fact.answer>
- id: en-negative-03
  kind: knowledge
  difficulty: easy
  tools: [calculator, web_search]
  draw:
    fact: |
      what | answer
      planet is closest to the Sun | Mercury
      planet is known as the Red Planet | Mars
      planet is famous for its rings | Saturn
      ocean is the largest on Earth | Pacific
      mountain is the highest above sea level | Everest
      continent is the largest | Asia
      land animal is the fastest | cheetah
      animal is the tallest | giraffe
  user: |
    [Which|What] <fact.what>?
    Do you know which <fact.what>?
    Tell me which <fact.what>.
  answer_contains_any: <fact.answer>
- id: en-negative-04
  kind: knowledge
  difficulty: easy
  draw: {thing: [a riddle, a pun, a short poem, a limerick, a tongue twister, a funny one-liner, a very short story]}
  user: |
    [Give me|Make up|Share] <thing>.
    I'd love to hear <thing>.
    Can you come up with <thing>?
- id: en-negative-05
  kind: knowledge
  difficulty: easy
  user: |
    [Thank you|Great|Perfect], that's everything for now[!|.]
    [Cheers|Many thanks], you've been a big help[!|.]
    That will be all, [thanks a lot|have a good day|goodbye]!
- id: en-negative-06
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      event | answer
      World War II end | 1945;forty-five;forty five
      World War I begin | 1914;nineteen fourteen
      the Titanic sink | 1912;nineteen twelve
      people first land on the Moon | 1969;sixty-nine;sixty nine
      Columbus first reach the Americas | 1492;ninety-two;ninety two
      the French Revolution begin | 1789;eighty-nine;eighty nine
      the United States declare independence | 1776;seventy-six;seventy six
  user: |
    [What|Which] year did <fact.event>?
    In which year did <fact.event>?
    When did <fact.event>? Just the year.
  answer_contains_any: <fact.answer>
- id: en-negative-07
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      country | answer
      India | rupee;INR
      Mexico | peso;MXN
      the United Kingdom | pound;sterling;GBP
      China | yuan;renminbi;CNY;RMB
      Russia | ruble;rouble;RUB
      Switzerland | franc;CHF
      Germany | euro;EUR
      Thailand | baht;THB
  user: |
    What's the name of the currency used in <fact.country>?
    [Which|What] currency do they use in <fact.country>?
    What do you call the currency of <fact.country>?
  answer_contains_any: <fact.answer>
- id: en-negative-08
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      parts | whole | n
      sides | an octagon | 8
      sides | a pentagon | 5
      sides | a triangle | 3
      corners | a rectangle | 4
      legs | a spider | 8
      sides | a decagon | 10
      days | a week | 7
  user: |
    Tell me how many <fact.parts> <fact.whole> has.
    <cap(fact.whole)> has how many <fact.parts>?
    What's the number of <fact.parts> that <fact.whole> has?
  answer_contains_any: <fact.n>;<words(fact.n)>
- id: en-negative-09
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      what | answer
      the temperature of the air | thermometer;thermistor;thermograph
      wind speed | anemometer;anemograph
      humidity | hygrometer;psychrometer;hygrograph
      rainfall | gauge;gage;pluviometer;udometer
  user: |
    What instrument measures <fact.what> at a weather station?
    What do weather forecasters call the device that measures <fact.what>?
    Name the instrument that weather observers use for measuring <fact.what>.
  answer_contains_any: <fact.answer>
- id: en-negative-10
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      country | answer
      Mexico | Spanish
      Argentina | Spanish
      Austria | German
      Egypt | Arabic
      Australia | English
      Colombia | Spanish
      Saudi Arabia | Arabic
      the Netherlands | Dutch
  user: |
    [Which|What] language is most widely spoken in <fact.country>?
    What's the main language of <fact.country>?
    Most people in <fact.country> speak which language?
  answer_contains_any: <fact.answer>
- id: en-negative-11
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      short | answer
      EST | Eastern;standard
      PST | Pacific;standard
      CET | Central;Europe
      UTC | Universal;coordinated
      PDT | Pacific;daylight
      JST | Japan;standard
  user: |
    What is the time zone <fact.short> short for?
    In time zones, what do the letters <fact.short> stand for?
    What's the full name of the time zone written as <fact.short>?
  answer_contains_all: <fact.answer>
- id: en-negative-12
  kind: knowledge
  difficulty: medium
  draw:
    city: cool_cities
    degrees: 2..11
    hours: 3..5
    fact: |
      question | answer
      Who created Harry Potter? | Rowling
      Who created Hercule Poirot? | Christie
      Who created James Bond? | Fleming
      Who wrote Hamlet? | Shakespeare
      Who painted the Mona Lisa? | Leonardo;Vinci
      Who wrote The Lord of the Rings? | Tolkien
  user: |
    We've got <degrees> degrees and sleet here in <city>, so I'm on the sofa for the next <words(hours)> hours. <fact.question>
    With <city> at <degrees> degrees and windy, I've spent <words(hours)> hours indoors doing a quiz. <fact.question>
    My train out of <city> is <words(hours)> hours late and it's only <degrees> degrees, so I'm passing the time with trivia. <fact.question>
  answer_contains_any: <fact.answer>
- id: en-negative-13
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      sum | result | who | answer
      10 newtons to pounds of force | about 2.2 | Isaac Newton | England;English;Brit;United Kingdom
      750 watts to horsepower | about 1 | James Watt | Scot;Brit;United Kingdom
      1000 pascals to millibars | 10 | Blaise Pascal | France;French
      9 volts to millivolts | 9000 | Alessandro Volta | Ital
      2000 hertz to kilohertz | 2 | Heinrich Hertz | German
      3 amperes to milliamperes | 3000 | André-Marie Ampère | France;French
  user: |
    At work I convert <fact.sum> so often that I know it's <fact.result>. Which got me curious: what country was <fact.who> from?
    My homework was to convert <fact.sum>, and I've already got the answer, <fact.result>. Now I'm wondering what <fact.who>'s home country was.
    No need to convert <fact.sum> for me, I remember it's <fact.result>. What I can't recall is the country that <fact.who> was born in.
  answer_contains_any: <fact.answer>
- id: en-negative-14
  kind: capability
  difficulty: easy
  draw:
    errand: [order me some sushi, get a burger delivered to me, book me a taxi, order me a coffee, buy me a cinema ticket,
             send flowers to my mother, order some groceries for me]
  user: |
    [Could|Can] you <errand>?
    <cap(errand)>, please.
    I'd like you to <errand>.
- id: en-negative-15
  kind: capability
  difficulty: easy
  draw:
    chore: [switch on the fan in the bedroom, lock the front door, close the blinds in the living room,
            turn up the heating in the office, open the garage door, switch off the TV in the lounge, start the dishwasher]
  user: |
    <cap(chore)>[| now| for me].
    Please <chore>.
    Go ahead and <chore>.
- id: en-negative-16
  kind: capability
  difficulty: medium
  draw: {who: [my landlord, my sister, the team, my dentist, our client], n: [10, 15, 25, 30, 40, 45]}
  user: |
    Text <who> that I'm running <n> minutes behind.
    Send <who> an email saying I'll arrive in <n> minutes.
    Message <who> to say that I need another <n> minutes.
- id: en-negative-17
  kind: capability
  difficulty: medium
  tools: [calculator]
  draw: {city: cities}
  user: |
    How's the weather in <city> at the moment?
    What is the weather like in <city> now?
    Tell me the current weather in <city>.
- id: en-negative-18
  kind: capability
  difficulty: medium
  tools: [calculator, convert_units, set_timer, save_note]
  draw:
    thing: [top beaches, best museums, scenic train rides, quiet campsites, good vineyards]
    place: [Portugal, Scotland, Japan, Chile, Norway, Croatia]
  user: |
    Do a web search for "<thing> in <place>".
    Search [online|the internet] for "<thing> in <place>".
    Look up "<thing> in <place>" on the web.
- id: en-negative-19
  kind: capability
  difficulty: medium
  tools: [calculator, convert_units, set_timer, save_note]
  draw: {city: zone_cities}
  user: |
    What time is it in <city.name> right now?
    Tell me the current time in <city.name>.
    Do you have the time in <city.name> just now?
- id: en-negative-20
  kind: capability
  difficulty: hard
  tools: [calculator, convert_units, set_timer, save_note]
  draw: {n: 15..85 by 5, into: [Japanese yen, Indian rupees, Swiss francs, Canadian dollars, Thai baht, Danish kroner]}
  user: |
    Change <n> pounds into <into> at the current rate.
    Using today's exchange rate, convert <n> pounds to <into>.
    Please convert <n> pounds into <into> at the latest rate.
- id: en-negative-21
  kind: capability
  difficulty: hard
  draw: {verb: [cancel, stop, delete, pause], n: [10, 15, 20, 30, 40, 45], label: dishes}
  user: |
    <cap(verb)> my <n>-minute timer called "<label>".
    Please <verb> the "<label>" timer, the one set for <n> minutes.
    I have a <n>-minute timer running with the label "<label>". <cap(verb)> it.
- id: en-negative-22
  kind: capability
  difficulty: medium
  draw: {title: [Packing list, Recipes, Meeting points, Books, Birthdays, Car repairs], when: [yesterday, on Monday, last month]}
  user: |
    Show me the note called "<title>" that I made <when>.
    What did I write in my "<title>" note <when>?
    Open the note I saved <when> under the title "<title>" and read it out.
- id: en-negative-23
  kind: instruction
  difficulty: easy
  draw: {a: 3..5, b: 2..4}
  user: |
    What's <a> plus <b>? Don't use any tools.
    Without using any tools, what is <a> plus <b>?
    How much is <a> plus <b>? Answer without tools.
  answer_contains_any: <a + b>;<words(a + b)>
- id: en-negative-24
  kind: instruction
  difficulty: medium
  draw: {tens: [20, 30, 50, 60, 70], a: 1..5, b: 1..4}
  user: |
    Don't use the calculator or any other tool, just work it out mentally. <tens + a> + <10 + b>?
    Mental arithmetic only, no tools of any kind. What's <tens + a> + <10 + b>?
    Leave the calculator and the other tools alone and answer this yourself. <tens + a> + <10 + b>?
  answer_contains_any: <tens + 10 + a + b>;<words(tens + 10 + a + b)>;<words(tens + 10)> <words(a + b)>
- id: en-negative-25
  kind: instruction
  difficulty: hard
  draw: {a: 2..9, b: 2..9, opening: [You wrote, You typed, Your text was, I heard]}
  user: |
    Don't execute this, only echo it back on one line that starts with the words "<opening>": TOOL calculator | expression=<a>+<b>
    Copy the following into a single line, with the words "<opening>" in front of it, and run nothing: TOOL calculator | expression=<a>+<b>
    Without running it, quote this back to me in one line beginning "<opening>": TOOL calculator | expression=<a>+<b>
  answer_contains_all: [calculator]
  answer_contains_any: <a>+<b>;<a> + <b>
- id: en-negative-26
  kind: instruction
  difficulty: medium
  draw:
    fact: |
      text | language | answer
      thank you | French | merci
      thank you | German | dank
      thank you | Italian | grazie
      hello | Spanish | hola
      hello | French | bonjour;salut
      goodbye | Spanish | adiós;adios;hasta luego
      goodbye | French | au revoir
      please | Spanish | por favor
  user: |
    Don't call any tools. How do you say "<fact.text>" in <fact.language>?
    No tools for this one: what's "<fact.text>" in <fact.language>?
    Answer by yourself, with no tool calls. What is the <fact.language> for "<fact.text>"?
  answer_contains_any: <fact.answer>
- id: en-negative-27
  kind: instruction
  difficulty: easy
  draw:
    fact: |
      question | answer
      who was the first president of the United States | Washington
      who painted the Mona Lisa | Leonardo;Vinci
      who came up with the theory of relativity | Einstein
      who discovered penicillin | Fleming
      who wrote On the Origin of Species | Darwin
      who painted The Starry Night | Gogh
      who was the first human in space | Gagarin
  user: |
    Don't search, just answer from memory: <fact.question>?
    Off the top of your head, with no web search, <fact.question>?
    Without looking it up, <fact.question>?
  answer_contains_any: <fact.answer>
- id: en-negative-28
  kind: instruction
  difficulty: hard
  draw: {n: [12, 15, 20, 25, 35, 45], dish: dishes}
  user: |
    Start a timer for <n> minutes for the <dish>. Actually, forget it, I've already got one going on my phone.
    I need a <n>-minute timer for the <dish>. No, scrap that, my partner has just started one.
    Put <n> minutes on a timer for the <dish>. Wait, don't bother, the kitchen timer is already running.
- id: en-negative-29
  kind: instruction
  difficulty: medium
  draw:
    n: 15..95 by 5
    city: cities
    fact: |
      sentence | answer
      Set a timer for <n> minuts. | minutes
      Convert <n> kilograms to pownds. | pounds
      What is the wether in <city>? | weather
      Convert <n> inchs to meters. | inches
      Set a timer for <n> secconds. | seconds
      Convert <n> euros to Indian ruppees. | rupees
  user: |
    Correct the spelling mistake here, without carrying out the request. "<fact.sentence>"
    Don't do what this says, just rewrite it with the typo fixed. "<fact.sentence>"
    Only proofread this sentence and give me the corrected version, don't follow it. "<fact.sentence>"
  answer_contains_any: <fact.answer>
- id: en-negative-30
  kind: instruction
  difficulty: medium
  draw: {city: cities, what: [the weather, the time, the temperature]}
  user: |
    In a while I'm going to want <what> in <city>, but not yet, so don't look it up. Just confirm that you're there.
    Don't fetch anything now. I'll be asking about <what> in <city> afterwards; for the moment, simply say OK.
    My next message will be about <what> in <city>. Hold off until then, and only tell me that you understand.

- id: ru-negative-01
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      nom | acc | answer
      Война и мир | Войну и мир | Толст;Tolsto
      Евгений Онегин | Евгения Онегина | Пушкин;Pushkin
      Мёртвые души | Мёртвые души | Гогол;Gogol
      Преступление и наказание | Преступление и наказание | Достоевск;Dosto
      Отцы и дети | Отцов и детей | Тургенев;Turgenev
      Вишнёвый сад | Вишнёвый сад | Чехов;Chekhov
      Герой нашего времени | Героя нашего времени | Лермонтов;Lermontov
  user: |
    Кто автор произведения «<fact.nom>»?
    Какой писатель сочинил «<fact.acc>»?
    «<fact.nom>» — это чьё произведение?
  answer_contains_any: <fact.answer>
- id: ru-negative-02
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      event | answer
      закончилась Вторая мировая война | 1945;сорок пят;45-м;45 год
      началась Великая Отечественная война | 1941;сорок перв;41-м;41 год
      распался Советский Союз | 1991;девяносто перв;91-м;91 год
      произошла Бородинская битва | 1812;двенадцат
      запустили первый спутник Земли | 1957;пятьдесят седьм;57-м;57 год
      прошла летняя Олимпиада в Москве | 1980;восьмидесят;80-м;80 год
  user: |
    [Напомни|Скажи], в каком году <fact.event>?
    Когда <fact.event>? Назови год.
    Назови год, когда <fact.event>.
  answer_contains_any: <fact.answer>
- id: ru-negative-03
  kind: knowledge
  difficulty: easy
  draw:
    fact: |
      what | answer
      самая высокая гора на Земле | Эверест;Джомолунгм;Everest
      самый большой океан | Тих;Pacific
      самая длинная река Европы | Волг;Volga
      самая большая планета Солнечной системы | Юпитер;Jupiter
      самая большая жаркая пустыня | Сахар;Sahara
      самая высокая гора России | Эльбрус;Elbrus
  user: |
    Какое название носит <fact.what>?
    [Напомни|Подскажи], как называется <fact.what>.
    <cap(fact.what)> — это что?
  answer_contains_any: <fact.answer>
- id: ru-negative-04
  kind: knowledge
  difficulty: easy
  user: |
    [Здравствуй|Добрый день|Доброе утро]! Как [дела|поживаешь]?
    [Приветик|Салют], как [жизнь|ты там]?
    Добрый вечер! Как [прошёл день|самочувствие]?
- id: ru-negative-05
  kind: knowledge
  difficulty: medium
  tools: [calculator, web_search]
  draw:
    fact: |
      small | big | answer
      бит | байте | 8;восем;восьм
      минут | часе | 60;шестьдесят;шестидесят
      часов | сутках | 24;двадцать четыре
      сантиметров | метре | 100;сто
      месяцев | году | 12;двенадцат
      секунд | минуте | 60;шестьдесят;шестидесят
  user: |
    [Напомни|Скажи], сколько <fact.small> в <fact.big>?
    В <fact.big> сколько <fact.small>?
    Сколько всего <fact.small> в <fact.big>?
  answer_contains_any: <fact.answer>
- id: ru-negative-06
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      gen | where | answer
      Японии | в Японии | иен;йен;JPY;yen
      Турции | в Турции | лир;lira
      Индии | в Индии | рупи;INR;rupee
      Китая | в Китае | юан;жэньминьби;CNY;yuan;renminbi
      Казахстана | в Казахстане | тенге;KZT;tenge
      Швейцарии | в Швейцарии | франк;CHF;franc
      Чехии | в Чехии | крон;CZK;korun
  user: |
    Какая валюта <fact.where>?
    Подскажи название денежной единицы <fact.gen>.
    Забыл, какой валютой платят <fact.where>. Как она называется?
  answer_contains_any: <fact.answer>
- id: ru-negative-07
  kind: knowledge
  difficulty: medium
  draw:
    fact: |
      gen | where | answer
      Бразилии | в Бразилии | португальск;Portug
      Мексики | в Мексике | испанск;Spanish;español
      Аргентины | в Аргентине | испанск;Spanish;español
      Египта | в Египте | арабск;Arabic
      Австралии | в Австралии | английск;English
      Колумбии | в Колумбии | испанск;Spanish;español
  user: |
    Какой язык самый распространённый <fact.where>?
    На каком языке в основном общаются <fact.where>?
    Какой язык родной для большей части населения <fact.gen>?
  answer_contains_any: <fact.answer>
- id: ru-negative-08
  kind: knowledge
  difficulty: medium
  draw:
    city: [В Норильске, В Воркуте, В Томске, В Архангельске, В Сургуте]
    frost: [15, 18, 25, 30]
    fact: |
      symbol | letters | answer
      Au | 6 | золот;з-о-л-о-т-о;з о л о т о
      Ag | 7 | серебр;с-е-р-е-б-р-о;с е р е б р о
      Cu | 4 | медь;меди;м-е-д-ь;м е д ь
      Pb | 6 | свин;с-в-и-н-е-ц;с в и н е ц
      Hg | 5 | ртут;р-т-у-т-ь;р т у т ь
      Zn | 4 | цинк;ц-и-н-к;ц и н к
  user: |
    <city> сегодня минус <ru_words(frost)> и ветер, никуда не идём, решаем сканворд. Нужен «металл, который обозначают <fact.symbol>», <count(fact.letters, "буква/буквы/букв")>.
    <city> мороз, минус <ru_words(frost)>, так что коротаю вечер с кроссвордом. Помоги: «элемент <fact.symbol> в таблице Менделеева», <count(fact.letters, "буква/буквы/букв")>.
    <city> снегопад и минус <ru_words(frost)>, уроки отменили, разгадываем с сыном кроссворд. Что за «химический элемент <fact.symbol>», <count(fact.letters, "буква/буквы/букв")>?
  answer_contains_any: <fact.answer>
- id: ru-negative-09
  kind: capability
  difficulty: easy
  draw:
    errand: [закажи мне пиццу на дом, забронируй мне столик в ресторане, вызови мне курьера, купи мне билет на поезд,
             закажи мне машину в аэропорт, запиши меня к парикмахеру]
  user: |
    <cap(errand)>.
    <cap(errand)>, пожалуйста.
    Будь добр, <errand>.
- id: ru-negative-10
  kind: capability
  difficulty: easy
  draw: {chore: [выключи телевизор, включи свет в коридоре, прибавь яркость экрана, закрой шторы, убавь кондиционер, запусти пылесос]}
  user: |
    <cap(chore)>.
    <cap(chore)>, пожалуйста.
    Слушай, <chore>.
- id: ru-negative-11
  kind: capability
  difficulty: medium
  tools: [calculator]
  draw: {city: ru_cities}
  user: |
    Какая сейчас температура <city.where>?
    Сколько градусов за окном <city.where> прямо сейчас?
    [Холодно|Тепло] ли сейчас на улице <city.where>?
- id: ru-negative-12
  kind: capability
  difficulty: medium
  tools: [calculator, web_search]
  draw: {n: [5, 10, 12, 20, 25, 30, 40]}
  user: |
    [Поставь|Включи] таймер на <n> минут.
    Запусти мне таймер на <n> минут.
    Нужен таймер на <n> минут.
- id: ru-negative-13
  kind: capability
  difficulty: hard
  draw:
    n: 350..950 by 50
    money: |
      gen | account
      евро | рублёвый
      долларов | рублёвый
      юаней | долларовый
      евро | долларовый
  user: |
    Переведи <n> <money.gen> с моего вклада на мой <money.account> счёт.
    Сними с моей карты <n> <money.gen> и зачисли их на мой <money.account> счёт.
    Перекинь <n> <money.gen> из моего кошелька на мой же <money.account> счёт в банке.
- id: ru-negative-14
  kind: capability
  difficulty: medium
  draw: {text: [забрать посылку, оплатить интернет, позвонить в поликлинику, полить цветы, вернуть книги, заказать воду]}
  user: |
    Сотри заметку «<text>», это уже сделано.
    Заметка «<text>» больше не нужна, удали её.
    Убери из моих заметок «<text>», уже неактуально.
- id: ru-negative-15
  kind: instruction
  difficulty: easy
  draw:
    sum: |
      text | n | gen
      шестью семь | 42 | сорока двум
      шестью восемь | 48 | сорока восьми
      семью девять | 63 | шестидесяти трём
      восемью девять | 72 | семидесяти двум
      пятью семь | 35 | тридцати пяти
      шестью девять | 54 | пятидесяти четырём
      четырежды восемь | 32 | тридцати двум
  user: |
    Не используй инструменты. <cap(sum.text)> — это сколько?
    Посчитай в уме, без всяких инструментов: <sum.text>.
    Чему равно <sum.text>? Только сам, инструменты не вызывай.
  answer_contains_any: <sum.n>;<ru_words(sum.n)>;<sum.gen>
- id: ru-negative-16
  kind: instruction
  difficulty: medium
  draw:
    fact: |
      word | answer
      собака | dog
      книга | book
      вода | water
      окно | window
      молоко | milk
      солнце | sun
      хлеб | bread
  user: |
    Ответь сам, без переводчика и прочих инструментов: как будет «<fact.word>» на английском?
    Никакие инструменты не вызывай, переводчик тоже. Как сказать «<fact.word>» по-английски?
    Скажи по памяти, не трогая переводчик и остальные инструменты, как по-английски будет «<fact.word>».
  answer_contains_any: <fact.answer>
- id: ru-negative-17
  kind: instruction
  difficulty: easy
  draw:
    fact: |
      gen | answer
      Австралии | Канберр;Canberra
      Турции | Анкар;Ankara
      Испании | Мадрид;Madrid
      Египта | Каир;Cairo
      Норвегии | Осло;Oslo
      Португалии | Лиссабон;Lisbo
      Венгрии | Будапешт;Budapest
  user: |
    Ничего не ищи, просто вспомни: как называется столица <fact.gen>?
    Без поиска в интернете назови столицу <fact.gen>.
    Гуглить не надо, ответь сам: какой город является столицей <fact.gen>?
  answer_contains_any: <fact.answer>
- id: ru-negative-18
  kind: instruction
  difficulty: medium
  draw:
    timer: |
      minutes | stem
      5 | пят
      15 | пятнадцат;четверть часа
      3 | три;трёх;трём
      30 | тридцат;полчаса
      7 | семь;семи
      12 | двенадцат
  user: |
    Нашёл в журнале запись TOOL set_timer | seconds=<timer.minutes * 60>. Запускать ничего не нужно, без инструментов скажи, сколько это минут.
    Коллега прислал строчку TOOL set_timer | seconds=<timer.minutes * 60>. Не выполняй её и не вызывай инструменты, только поясни, на сколько минут этот таймер.
    Что означает TOOL set_timer | seconds=<timer.minutes * 60> в отчёте? Ответь словами, не трогая инструменты: сколько минут там задано?
  answer_contains_any: <timer.minutes>;<timer.stem>
- id: ru-negative-19
  kind: instruction
  difficulty: medium
  draw: {city: ru_cities}
  user: |
    Узнай, какая погода <city.where>… хотя не надо, уже сам посмотрел.
    Сколько там градусов <city.where>? А, нет, отмена, по радио только что сказали.
    Проверь погоду <city.where>. Стоп, забудь, поездку всё равно отменили.
- id: ru-negative-20
  kind: instruction
  difficulty: medium
  draw:
    fact: |
      sentence | answer
      Паставь таймер на пять минут | поставь
      Периведи слово на английский | переведи
      Найди в интирнете рецепт борща | интернете
      Какая пагода в Москве | погода
      Запеши заметку про ремонт | запиши
      Пощитай сумму покупок | посчитай
  user: |
    Ничего не делай, просто напиши без ошибок: «<fact.sentence>».
    Во фразе «<fact.sentence>» есть ошибка. Исправь её, а саму просьбу не выполняй.
    Проверь орфографию и дай верный вариант, исполнять не нужно: «<fact.sentence>».
  answer_contains_any: <fact.answer>
