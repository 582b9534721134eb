"""Tells a `.` typed for 。 from one in a number, an address, a list's mark or a foreign name."""

import re

_FOREIGN = (
    "[尔斯克德特里拉罗马尼利卡维阿格姆布米兰伯亚奥安夫西伊恩雷莱约哈威托科蒂巴翰纳鲁萨弗洛普塔艾伦吉乔杰达埃迪勒娜贝丽多森加塞比诺"
    "瓦卫金凯希莫林莉瑞妮奇查文瑟菲廉沃梅麦赫基曼戈玛古丁蒙内霍索保库华帕韦波佩顿朗莎琳史治彼戴兹汉丹登列福杜苏劳什盖坦芬费图博泰"
    "觉鲍乌迈默皮柯密雅娅汤耶亨茨赛温沙根卢坎隆施扎丝谢切穆歇康宾桑欧凡汀佐辛胡肯修摩拜奎赖奈夏贾舍唐甘昂柏蕾佛尤琼休詹薇肖努珊黛"
    "本得理爱爾羅馬維蘭亞奧萊約納魯薩倫喬傑達貝麗諾衛凱麥瑪庫華韋頓茲漢蘇勞費圖鮑烏邁婭湯賽溫盧絲謝賓歐賴賈瓊愛]"
)
"""The characters that transliterate names."""
_IN_NAME = re.compile(
    rf"(?<={_FOREIGN}{{2}}).(?:{_FOREIGN}{{2}}|{_FOREIGN}(?![一-鿿])|[A-Z][.．])|(?<={_FOREIGN}).{_FOREIGN}{{3}}"
)
_AFTER_FOREIGN = re.compile(rf"(?<={_FOREIGN}{{2}})|(?<={_FOREIGN}).{_FOREIGN}")
_MARK_OR_GIVEN_NAME = re.compile(rf"(?:\A|[\s，,、：:；;])(?:[一二三四五六七八九十]{{1,3}}|{_FOREIGN}{{2,4}})\Z")
_AFTER_CHINESE = re.compile(r"(?<=[一-鿿”」》）)%％]).(?![a-z]|NET|[A-Z][.．])")
_AFTER_OTHER = re.compile(r"[一-鿿] ?(?:\d{3,}|(?!Inc|Ltd|Corp|Mrs|Prof)[A-Za-z]{3,})\Z")
_BEFORE_CHINESE = re.compile(r". ?[一-鿿《“]")


def is_stop(text: str, at: int, start: int, end: int) -> bool:
    """Whether the dot at `at` ends the sentence that begins at `start`, in a passage that runs to `end`."""
    before = text[max(start, at - 20) : at]
    if not _AFTER_CHINESE.match(text, at, end):
        return bool(_AFTER_OTHER.search(before) and _BEFORE_CHINESE.match(text, at, end))
    if not before or _MARK_OR_GIVEN_NAME.search(before) or _IN_NAME.match(text, at, end):
        return False
    # One who types 。 nearby is less likely to mean a stop by a dot.
    return not (_AFTER_FOREIGN.match(text, at, end) and "。" in text[max(0, start - 1) : min(end, at + 200)])
