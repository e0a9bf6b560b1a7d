package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.PassHttpClient;
import java.net.http.HttpClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.client.RestClientCustomizer;
import org.springframework.boot.web.client.RestTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;

/**
 * Adds the header to clients that come from Boot's builders, and to clients that are beans. Boot 3 and Boot 4 have
 * their customizers in different packages.
 */
@ConditionalOnProperty(name = "fleetpoint.calls.enabled", matchIfMissing = true)
@Configuration(proxyBeanMethods = false)
final class CallWiring {
    private CallWiring() {}

    @Bean
    static BeanPostProcessor fleetpointHttpClients(ObjectProvider<Fleetpoint> agent) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof HttpClient client ? PassHttpClient.wrap(agent.getObject(), client) : bean;
            }
        };
    }

    @ConditionalOnClass({RestClient.class, RestClientCustomizer.class})
    @Configuration(proxyBeanMethods = false)
    static class Boot3RestClient {
        @Bean
        RestClientCustomizer fleetpointBoot3RestClient(Fleetpoint agent) {
            return builder -> builder.requestInitializer(new PassInitializer(agent));
        }
    }

    @ConditionalOnClass({RestTemplate.class, RestTemplateCustomizer.class})
    @Configuration(proxyBeanMethods = false)
    static class Boot3RestTemplate {
        @Bean
        RestTemplateCustomizer fleetpointBoot3RestTemplate(Fleetpoint agent) {
            return template -> template.getClientHttpRequestInitializers().add(new PassInitializer(agent));
        }
    }

    @ConditionalOnClass({RestClient.class, org.springframework.boot.restclient.RestClientCustomizer.class})
    @Configuration(proxyBeanMethods = false)
    static class Boot4RestClient {
        @Bean
        org.springframework.boot.restclient.RestClientCustomizer fleetpointBoot4RestClient(Fleetpoint agent) {
            return builder -> builder.requestInitializer(new PassInitializer(agent));
        }
    }

    @ConditionalOnClass({RestTemplate.class, org.springframework.boot.restclient.RestTemplateCustomizer.class})
    @Configuration(proxyBeanMethods = false)
    static class Boot4RestTemplate {
        @Bean
        org.springframework.boot.restclient.RestTemplateCustomizer fleetpointBoot4RestTemplate(Fleetpoint agent) {
            return template -> template.getClientHttpRequestInitializers().add(new PassInitializer(agent));
        }
    }

    @ConditionalOnClass(WebClient.class)
    @Configuration(proxyBeanMethods = false)
    static class Reactive {
        @Bean
        static BeanPostProcessor fleetpointWebClients(ObjectProvider<Fleetpoint> agent) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof WebClient.Builder builder) {
                        return builder.filter(sendingPass(agent.getObject()));
                    }
                    return bean instanceof WebClient client
                            ? client.mutate()
                                    .filter(sendingPass(agent.getObject()))
                                    .build()
                            : bean;
                }
            };
        }

        private static ExchangeFilterFunction sendingPass(Fleetpoint agent) {
            return (request, next) -> next.exchange(agent.passHeader()
                    .map(value -> ClientRequest.from(request)
                            .headers(headers -> headers.set(Pass.HEADER, value))
                            .build())
                    .orElse(request));
        }
    }

    @ConditionalOnClass(RestClient.class)
    @Configuration(proxyBeanMethods = false)
    static class Rest {
        @Bean
        static BeanPostProcessor fleetpointRestBeans(ObjectProvider<Fleetpoint> agent) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof RestTemplate template) {
                        template.getClientHttpRequestInitializers().add(new PassInitializer(agent.getObject()));
                    }
                    return bean instanceof RestClient client
                            ? client.mutate()
                                    .requestInitializer(new PassInitializer(agent.getObject()))
                                    .build()
                            : bean;
                }
            };
        }
    }
}
