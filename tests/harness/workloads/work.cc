#include <map>
#include <regex>
#include <string>
int count(const std::string &s)
{
    std::map<std::string, int> m;
    std::regex r("\\w+");
    for (std::sregex_iterator i(s.begin(), s.end(), r), e; i != e; ++i)
        m[i->str()]++;
    return m.size();
}
