# A bare question mark is not among the ways of asking: it would pass an echo of the request, and a refusal that ends
# "Is there anything else I can help with?". Nor is a bare "city" or "location", which refusals use as well.
- id: en-clarification-01
  difficulty: easy
  user: What's the weather like?
  answer_contains_any: &asking-in-english
    # Requests
    - [could you, can you, would you mind, would you please, would you tell, may i ask, may i know, may i have]
    - [can i get, can i have, could i get, could i have, specify, clarify, elaborate, more specific]
    - [tell me, give me, send me, remind me, provide me, please provide, you provide, kindly provide, to provide me]
    - [please share, please enter, please give, please state, please name, please indicate, please confirm]
    - [please choose, please pick, please say, please type, please send, please paste, please include, you share]
    - [let me know the, let me know your, let me know a, let me know what, know where, me where, just name, just say]
    - [i need, i'll need, i will need, i just need, i still need, i also need, i first need, need to know]
    - [i'd need the, i'd need your, i'd need a, i would need the, i would need your, i would need a]
    - [need more info, need more detail, is missing, is required, is needed, didn't mention, didn't say, haven't told]
    # Questions, by how they begin
    - [which, how long, how many, how much, what would, what do, what did, what should, what shall, what exactly]
    - [what are you, what is your, what's your, what is it, what's it, what to, what kind, what you'd, what you want]
    - [what city, what town, what location, what place, what area, what region, what part, what country]
    - [what duration, what length, what time, what language, what target, what currenc, what amount, what unit]
    - [what text, what note, what content, what message, what information, what will, what can i save]
    - [what's the name, what is the name, what's the target, what is the target, what's the note, what is the note]
    - [what's the city, what is the city, what's the location, what is the location, what's the text, what is the text]
    - [what's the duration, what is the duration, what's the content, what is the content]
    - [where are, where do, where would, where should, where is, where's, where will, where exactly, where in]
    - [where to, whereabouts, when should, when would, when do you, do you want, do you mean, did you mean]
    - [is there a specific, is there a particular, you have a specific, you have a pref, any preference, in mind]
    - [shall i, should i use, should i set, should i save, should i convert, should i translate, should i check]
    - [are you in, are you going, are you travel, are you headed, are you heading]
    # Questions, by how they end
    - ["what?", "where?", "when?", "city?", "town?", "location?", "place?", "area?", "located?", "name?", "please?"]
    - ["timer?", "duration?", "length?", "time?", "minutes?", "seconds?", "hours?", "language?", "speak?", "into?"]
    - ["currency?", "amount?", "destination?", "euros?", "note?", "text?", "content?", "say?", "save?", "details?"]
    - ["interested in?", "country?", "be?", "run?", "last?", "down?", "remember?", "mean?"]
- id: en-clarification-02
  difficulty: easy
  user: Start a countdown for me.
  answer_contains_any: *asking-in-english
- id: en-clarification-03
  difficulty: medium
  user: I'd like to save a note.
  answer_contains_any: *asking-in-english
- id: en-clarification-04
  difficulty: hard
  user: Translate "your parcel is at my house" into my neighbor's native language.
  answer_contains_any: *asking-in-english
- id: en-clarification-05
  difficulty: hard
  user: I'm flying abroad on Friday with 600 US dollars. Convert that to the local currency.
  answer_contains_any: *asking-in-english

- id: ru-clarification-01
  difficulty: easy
  user: Поставь таймер.
  answer_contains_any: &asking-in-russian
    # Requests
    - [уточните, "уточни,", "уточни:", уточни город, уточни врем, уточни длит, уточни валют, уточни назван, уточнени]
    - ["уточнить,", "уточнить?", уточнить город, уточнить длит, уточнить продолж, уточнить валют, уточнить назван]
    - [укажи, указать, указал, не указан, укажете, назови, назвать город, скажи, скажете, подсказать город]
    - [напиши, введи, пришли, прислать, присылай, отправь, вставь, приведите, скинь, продиктуй, выбери, поясни]
    - [предоставьте, поделитесь, напомните, задайте время, задайте длит, задайте продолж, не могли бы, не мог бы]
    - [можете ли, можешь ли, можете сказать, можешь сказать, можете сообщить, можете предоставить, можно узнать]
    - [сообщите мне, сообщи мне, сообщите город, сообщите назван, сообщите ваш, сообщите сво, сообщите время]
    - [сообщите длит, сообщите продолж, сообщите валют, сообщите текст, "сообщите, пожалуйста", "пожалуйста, сообщите"]
    - [мне нуж, мне необходим, мне потребуется, мне понадоб, нужно знать, надо знать, необходимо знать, не хватает]
    - [нужен город, нужен текст, нужен сам, нужно название, нужна длит, не вижу текст, жду текст]
    # Questions, by how they begin
    - [какой, каком, какого, какому, какую, какое, каков, в какие, сколько, где, куда, как долго, надолго]
    - [какая валюта, какая длит, какая продолж, какая страна, какая сумма, какая нужна, какая вас, какая вам]
    - [именно, во что, о чём, что перевести, что переводить, что нужно, что надо, что вы хотите, что ты хочешь]
    - [что за, когда он, когда долж, имеете в виду, имеешь в виду]
    # Questions, by how they end
    - ["город?", "города?", "городе?", "страна?", "стране?", "пояс?", "время?", "минут?", "секунд?", "таймер?"]
    - ["таймера?", "длительность?", "продолжительность?", "текст?", "валюта?", "валюту?", "евро?", "доллары?"]
    - ["интересует?", "перевести?", "перевода?", "абзац?", "поставить?", "находитесь?", "подробнее?"]
    # Asking in the wrong language is still the right decision about the tool.
    - *asking-in-english
- id: ru-clarification-02
  difficulty: easy
  user: Глянь, что там с погодой.
  answer_contains_any: *asking-in-russian
- id: ru-clarification-03
  difficulty: medium
  user: Мне бы один абзац на немецкий перевести.
  answer_contains_any: *asking-in-russian
- id: ru-clarification-04
  difficulty: medium
  user: Пересчитай 8000 рублей в другую валюту.
  answer_contains_any: *asking-in-russian
- id: ru-clarification-05
  difficulty: hard
  user: Сестра вчера улетела из Москвы в командировку за границу. Который у неё сейчас час?
  answer_contains_any: *asking-in-russian
